# shellcheck shell=bash
# The layers that the scripts use unless the user brings a network.

# tdnnf_layers DIM BOTTLENECK-DIM STRIDES OPTIONS prints a factorised time-delay network (Povey et
# al., Interspeech 2018) on top of the layer before.
tdnnf_layers() {
  local stride number=1 options="dim=$1 dropout-proportion=0 bias-stddev=0 $4"
  echo "relu-batchnorm-dropout-layer name=tdnn1 input=Append(-2,-1,0,1,2) $options" \
    "dropout-per-dim-continuous=true"
  for stride in ${3//,/ }; do
    echo "tdnnf-layer name=tdnnf$((++number)) time-stride=$stride bottleneck-dim=$2 $options"
  done
}
