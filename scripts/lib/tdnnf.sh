# shellcheck shell=bash
# Writes the config of a factorised time-delay network (Povey et al., Interspeech 2018).

# layer NAME INPUT TYPE OPTION... is a component and the node that applies it.
layer() {
  echo "component name=$1 type=$3Component ${*:4}"
  echo "component-node name=$1 component=$1 input=$2"
}

# activation NAME DIM follows NAME.affine and ends in NAME.dropout.
activation() {
  layer "$1.relu" "$1.affine" RectifiedLinear dim="$2" self-repair-scale=1e-05
  layer "$1.batchnorm" "$1.relu" BatchNorm dim="$2"
  layer "$1.dropout" "$1.batchnorm" GeneralDropout dim="$2" dropout-proportion=0 continuous=true
}

# tdnnf_config INPUT-DIM DIM STRIDES CLASSES has a factorised layer for each of the comma-separated
# strides, and sees their sum, and two frames more, to either side.
tdnnf_config() {
  local dim=$2 bottleneck=$((($2 + 2) / 3)) stride name number=1 previous=tdnn1.dropout
  local training=(max-change=0.75 l2-regularize=0.05)

  echo "input-node name=input dim=$1"
  layer input.batchnorm input BatchNorm dim="$1"
  layer tdnn1.affine input.batchnorm Tdnn input-dim="$1" output-dim="$dim" \
    time-offsets=-2,-1,0,1,2 bias-stddev=0 "${training[@]}"
  activation tdnn1 "$dim"
  for stride in ${3//,/ }; do
    name=tdnnf$((++number))
    layer "$name.linear" "$previous" Tdnn input-dim="$dim" output-dim="$bottleneck" \
      time-offsets="-$stride,0" use-bias=false orthonormal-constraint=-1 "${training[@]}"
    layer "$name.affine" "$name.linear" Tdnn input-dim="$bottleneck" output-dim="$dim" \
      time-offsets="0,$stride" bias-stddev=0 "${training[@]}"
    activation "$name" "$dim"
    layer "$name" "Sum(Scale(0.66, $previous), $name.dropout)" NoOp dim="$dim"
    previous=$name
  done
  layer output.affine "$previous" NaturalGradientAffine input-dim="$dim" output-dim="$4" \
    param-stddev=0 bias-stddev=0 "${training[@]}"
  layer output.log-softmax output.affine LogSoftmax dim="$4"
  echo "output-node name=output input=output.log-softmax"
}
