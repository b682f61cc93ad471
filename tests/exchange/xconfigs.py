"""Small networks with the structure of those that recipes train."""
# ruff: noqa: E501  # A layer is one line.

WITH_IVECTOR = "input name=ivector dim=4\ninput name=input dim=8\n"
FRAMES = "input name=input dim=8\n"

TDNN = (
    WITH_IVECTOR
    + """
relu-renorm-layer name=a input=Append(-2,-1,0,1,2,ReplaceIndex(ivector, t, 0)) dim=13 add-log-stddev=true
relu-batchnorm-layer name=b input=Append(-1,2) dim=12 target-rms=0.5
relu-dropout-layer name=c input=Append(a@-3, b@0, Scale(2, b@3)) dim=12 dropout-proportion=0.1
batchnorm-so-relu-layer name=d input=Sum(b, c)
tanh-layer name=e input=Append(-7,2) dim=9
output-layer name=output dim=10 bottleneck-dim=4 output-delay=2
"""
)

TDNNF = (
    WITH_IVECTOR
    + """
idct-layer name=idct input=input cepstral-lifter=22 affine-transform-file=idct.mat
batchnorm-component name=norm
spec-augment-layer name=masked freq-max-proportion=0.5 time-zeroed-proportion=0.2
delta-layer name=delta
no-op-component name=joined input=Append(delta, Scale(0.4, ReplaceIndex(ivector, t, 0)))
relu-batchnorm-dropout-layer name=t1 dim=24 dropout-proportion=0.2 dropout-per-dim-continuous=true
tdnnf-layer name=f2 dim=24 bottleneck-dim=6 time-stride=1 dropout-proportion=0.2
tdnnf-layer name=f3 dim=24 bottleneck-dim=6 time-stride=0
tdnnf-layer name=f4 dim=24 bottleneck-dim=6 time-stride=3
tdnnf-layer name=f5 dim=24 bottleneck-dim=6 time-stride=3 context=left-only
linear-component name=trunk dim=12
prefinal-layer name=chain input=trunk big-dim=24 small-dim=12
output-layer name=output dim=10 include-log-softmax=false
prefinal-layer name=xent input=trunk big-dim=24 small-dim=12
output-layer name=output-xent dim=10
"""
)

CNN = (
    WITH_IVECTOR
    + """
linear-component name=maps input=ReplaceIndex(ivector, t, 0) dim=16
batchnorm-component name=small target-rms=0.025
combine-feature-maps-layer name=image input=Append(input, small) num-filters1=1 num-filters2=2 height=8
conv-relu-batchnorm-layer name=c1 height-in=8 height-out=8 time-offsets=-1,0,1 height-offsets=-1,0,1 num-filters-out=4
conv-relu-batchnorm-layer name=c2 height-in=8 height-out=4 height-subsample-out=2 time-offsets=-3,0,2 required-time-offsets=0 height-offsets=-2,0,1 num-filters-out=6
conv-relu-renorm-layer name=c3 height-in=4 height-out=2 time-offsets=0,3 height-offsets=0,1 num-filters-out=6
tdnnf-layer name=f dim=16 bottleneck-dim=8 time-stride=3 bypass-scale=0
output-layer name=output dim=10
"""
)

RESNET = (
    FRAMES
    + """
conv-layer name=c height-in=4 height-out=4 time-offsets=-1,0,1 required-time-offsets=0 height-offsets=-1,0,1 num-filters-out=4
res-block name=r1 height=4 num-filters=4
res-block name=r2 height=4 num-filters=4 num-bottleneck-filters=2 time-period=2 allow-zero-padding=false
channel-average-layer name=mean input=Append(0,2) dim=4
output-layer name=output dim=10
"""
)

ATTENTION = (
    FRAMES
    + """
relu-renorm-layer name=t input=Append(-1,0,1) dim=16
attention-relu-renorm-layer name=a1 num-heads=3 key-dim=4 value-dim=5 num-left-inputs=5 num-right-inputs=2 time-stride=3
attention-relu-batchnorm-layer name=a2 key-dim=3 value-dim=8 num-left-inputs=2 num-right-inputs=4 num-left-inputs-required=0 num-right-inputs-required=1 output-context=false
output-layer name=output dim=10
"""
)

XVECTOR = (
    FRAMES
    + """
relu-batchnorm-layer name=t1 input=Append(-2,-1,0,1,2) dim=16
relu-batchnorm-layer name=t2 input=Append(-2,0,2) dim=16
relu-batchnorm-layer name=t3 input=Append(-3,0,3) dim=40
stats-layer name=stats config=mean+stddev(0:1:1:10000)
relu-batchnorm-layer name=embedding dim=12
output-layer name=output dim=10
"""
)

SLIDING_STATISTICS = (
    FRAMES
    + """
tanh-layer name=t1 input=Append(-1,0,1) dim=16
stats-layer name=s1 config=mean+stddev+count(-99:3:9:99)
tanh-layer name=t2 input=Append(t1@-3, t1@3, s1) dim=12
stats-layer name=s2 config=mean(-4:1:2:6)
relu-batchnorm-layer name=t3 input=Append(t2, s2@-5) dim=12
output-layer name=output dim=10
"""
)

TDNN_LSTM = (
    WITH_IVECTOR
    + """
relu-batchnorm-layer name=t1 input=Append(-1,0,1,ReplaceIndex(ivector, t, 0)) dim=16
fast-lstmp-layer name=l1 cell-dim=16 recurrent-projection-dim=4 non-recurrent-projection-dim=6 delay=-3 decay-time=20
relu-batchnorm-layer name=t2 input=Append(-3,0,3) dim=16
fast-lstmp-batchnorm-layer name=l2 cell-dim=12 recurrent-projection-dim=4 delay=-3 dropout-proportion=0.2
fast-lstm-layer name=l3 cell-dim=8 delay=-6
lstmb-layer name=l4 cell-dim=8 bottleneck-dim=5 self-scale=2 decay-time=20 delay=-3
output-layer name=output dim=10 output-delay=5
"""
)

FAST_BLSTM = (
    FRAMES
    + """
relu-layer name=t input=Append(-2,0,1) dim=9
fast-lstmp-layer name=f1 input=t cell-dim=8 recurrent-projection-dim=3 delay=-1
fast-lstmp-layer name=b1 input=t cell-dim=8 recurrent-projection-dim=3 delay=1
fast-lstm-layer name=f2 input=Append(f1, b1) cell-dim=8 delay=-2
fast-lstm-batchnorm-layer name=b2 input=Append(f1, b1) cell-dim=8 delay=3 decay-time=12
blstm-layer name=both input=Append(f2, b2) cell-dim=6 time-stride=2
output-layer name=output dim=10 output-delay=-2
"""
)

PLAIN_BLSTM = (
    FRAMES
    + """
lstmp-layer name=f input=input cell-dim=12 recurrent-projection-dim=3 non-recurrent-projection-dim=2 delay=-3 dropout-proportion=0.1
lstmp-layer name=b input=input cell-dim=12 recurrent-projection-dim=3 delay=2
lstm-layer name=top input=Append(f@-1, b@2) cell-dim=8 delay=3 decay-time=8
output-layer name=output dim=10
"""
)

GRU = (
    FRAMES
    + """
norm-opgru-layer name=g1 cell-dim=16 recurrent-projection-dim=4 non-recurrent-projection-dim=6 delay=-3
norm-opgru-layer name=g2 cell-dim=16 recurrent-projection-dim=4 dropout-proportion=0.2 delay=1
fast-norm-opgru-layer name=g3 cell-dim=12 recurrent-projection-dim=4 dropout-proportion=0.2 delay=-2
output-layer name=output dim=10
"""
)

NETWORKS = {
    "tdnn": TDNN,
    "tdnnf": TDNNF,
    "cnn": CNN,
    "resnet": RESNET,
    "attention": ATTENTION,
    "sliding-statistics": SLIDING_STATISTICS,
    "tdnn-lstm": TDNN_LSTM,
    "fast-blstm": FAST_BLSTM,
    "plain-blstm": PLAIN_BLSTM,
    "gru": GRU,
}
