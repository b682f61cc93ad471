# kaldi-bin/, beside bin/: links to our programs under the names that Kaldi's scripts call. Put first
# on PATH, it hides exactly the programs of Kaldi's that we replace. So it has no nnet-copy, which
# there is a program for older networks, and no gmm-init-*, since ours estimate no Gaussians.
set(same_names
  add-deltas ali-to-pdf ali-to-phones ali-to-post am-info apply-cmvn apply-cmvn-online
  apply-cmvn-sliding arpa-to-const-arpa chain-est-phone-lm chain-get-supervision chain-make-den-fst
  compile-train-graphs compute-cmvn-stats compute-fbank-feats compute-gop compute-mfcc-feats
  compute-vad compute-wer copy-feats copy-int-vector copy-matrix copy-post copy-transition-model
  copy-vector cuda-compiled extract-segments feat-to-dim feat-to-len hmm-info
  ivector-extract-online2 lattice-add-penalty lattice-1best
  lattice-align-phones lattice-align-words lattice-align-words-lexicon
  lattice-best-path lattice-copy lattice-lmrescore lattice-lmrescore-const-arpa lattice-mbr-decode
  lattice-prune lattice-scale lattice-to-ctm-conf lattice-to-nbest matrix-dim matrix-sum
  matrix-sum-rows nbest-to-ctm nbest-to-linear nnet-get-feature-transform paste-feats post-to-tacc
  select-voiced-frames splice-feats subsample-feats sum-lda-accs transform-feats tree-info
  vector-sum wav-copy wav-to-duration)
# Our nnet-X is Kaldi's nnet3-X.
set(nnet3_names
  acc-lda-stats align-compiled am-adjust-priors am-copy am-info am-init am-train-transitions
  average chain-acc-lda-stats chain-combine chain-compute-post chain-compute-prob chain-copy-egs
  chain-e2e-get-egs chain-get-egs chain-merge-egs chain-normalize-egs chain-shuffle-egs
  chain-subset-egs chain-train chain-train2 combine compute compute-batch compute-from-egs
  compute-prob copy copy-egs get-egs get-egs-dense-targets get-egs-simple info init latgen-faster
  latgen-faster-parallel merge-egs show-progress shuffle-egs subset-egs train xvector-compute
  xvector-get-egs)
list(TRANSFORM nnet3_names PREPEND nnet3-)

set(kaldi_bin ${PROJECT_BINARY_DIR}/kaldi-bin)
file(REMOVE_RECURSE ${kaldi_bin})
file(MAKE_DIRECTORY ${kaldi_bin})
foreach(name IN LISTS same_names nnet3_names)
  string(REGEX REPLACE "^nnet3-" "nnet-" program ${name})
  file(CREATE_LINK ../bin/${program} ${kaldi_bin}/${name} SYMBOLIC)
endforeach()
