"""The training of one network by nnet-fit, which all scripts that train share."""
