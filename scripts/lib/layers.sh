# shellcheck shell=bash
# The layers that the scripts use unless the user brings a network.

# cnn_layers HEIGHT FILTERS OPTIONS prints two convolutions over time and frequency, each of which
# halves the height. They make a network depend less on the voices that it was trained on.
cnn_layers() {
  local options="height-subsample-out=2 height-offsets=-1,0,1,2 $3"
  echo "conv-relu-batchnorm-layer name=cnn1 height-in=$1 height-out=$(($1 / 2))" \
    "num-filters-out=$2 time-offsets=-1,0,1 $options"
  echo "conv-relu-batchnorm-layer name=cnn2 height-in=$(($1 / 2)) height-out=$(($1 / 4))" \
    "num-filters-out=$(($2 * 3 / 2)) time-offsets=-2,-1,0,1,2 $options"
}

# tdnnf_layers OFFSETS DIM BOTTLENECK-DIM STRIDES OPTIONS prints a factorised time-delay network
# (Povey et al., Interspeech 2018), which reads the layer before at those offsets.
tdnnf_layers() {
  local stride number=1 options="dim=$2 dropout-proportion=0 bias-stddev=0 $5"
  echo "relu-batchnorm-dropout-layer name=tdnn1 input=Append($1) $options" \
    "dropout-per-dim-continuous=true"
  for stride in ${4//,/ }; do
    echo "tdnnf-layer name=tdnnf$((++number)) time-stride=$stride bottleneck-dim=$3 $options"
  done
}
