"""Replays the commands of Kaldi's training scripts, and reads the logs as those scripts do.

Nothing but build/kaldi-bin and the system is on PATH. To check the replay itself, set KALDI_BIN to
a folder of Kaldi's own programs.
"""

import math
import os
import re
from functools import partial

import pytest
from conftest import BIN, Shell
from kaldi_corpus import DIM, PHONES, STATES, UTTERANCES, write_corpus
from networks import matrix, numbers

NAMES = BIN.parent / "kaldi-bin"
PDFS = STATES * len(PHONES)
CHAIN_PDFS = 2 * len(PHONES)
ITERATIONS = 3
JOBS = (1, 2)

NUMBER = r"(-?[0-9.]+(?:e-[0-9]+)?)"  # The scripts do not match e+.
JOB_OBJECTIVE = r"^LOG .* Overall average objective function for '{}' is .*?(\S+) over \S+ frames"
REPORTED = (
    r"^LOG \(nnet3.*compute-prob.*:PrintTotalStats\(\):nnet.*diagnostics\.cc:[0-9]+\) "
    rf"Overall {{}} for '{{}}' is {NUMBER} .*per frame, over [0-9.]+ frames"
)
COMBINED = rf"Combining (\d+) nnets, objective function changed from {NUMBER} to {NUMBER}"
SUMMARY = (
    r"\[percentiles\(0,1,2,5 10,20,50,80,90 95,98,99,100\)="
    r"\((?:[^, ]+,){3}[^, ]+ (?:[^, ]+,){4}[^, ]+ (?:[^, ]+,){3}[^, ]+\), "
    rf"mean={NUMBER}, stddev={NUMBER}\]"
)

XCONFIG = f"""
input name=input dim={DIM}
fixed-affine-layer name=lda input=Append(-1,0,1) affine-transform-file=DIR/lda.mat
relu-batchnorm-dropout-layer name=tdnn dim=24 input=Append(-1,1)
"""
RECURRENT = "fast-lstmp-layer name=lstm cell-dim=12 recurrent-projection-dim=4 delay=-1\n"
FRAME_OUTPUT = f"output-layer name=output input=tdnn dim={PDFS}\n"
CHAIN_OUTPUTS = f"""
output-layer name=output input=tdnn dim={CHAIN_PDFS} include-log-softmax=false
output-layer name=output-xent input=tdnn dim={CHAIN_PDFS} learning-rate-factor=5.0
"""
CONTEXT = "--left-context=3 --right-context=3"
DROPOUT = "nnet3-copy --edits='set-dropout-proportion name=* proportion=0.05' - - |"
NORMALIZE = "nnet3-chain-normalize-egs --normalization-fst-scale=1.0 normalization.fst ark:- ark:-"
CHAIN_OBJECTIVE = "--l2-regularize=5e-05 --leaky-hmm-coefficient=0.1"


def features(subset):
    return (
        f'"ark,s,cs:grep -F -w -f {subset} data/feats.scp | apply-cmvn --norm-means=true'
        ' --norm-vars=false --utt2spk=ark:data/utt2spk scp:data/cmvn.scp scp:- ark:- |"'
    )


def found(pattern, text):
    matches = re.findall(pattern, text, re.MULTILINE)
    assert matches, f"{pattern} is not in:\n{text}"
    return matches


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("recipe"))
    write_corpus(shell)
    held_out = UTTERANCES[::6]
    lists = {"valid": held_out, "train": [key for key in UTTERANCES if key not in held_out]}
    for name, keys in lists.items():
        shell.write(name, "".join(f"{key}\n" for key in keys))
    return shell


@pytest.fixture(scope="module")
def kaldi(ours):
    shell = Shell(ours.folder)
    shell.env["PATH"] = f"{os.environ.get('KALDI_BIN', NAMES)}:/usr/bin:/bin"
    return shell


def write_egs(kaldi, folder, kind, make, finish="cat"):
    """`make(subset)` writes examples to its output. `kind` is nnet3 or nnet3-chain."""
    pieces = f"{folder}/orig.1.ark {folder}/orig.2.ark"
    kaldi.run(f"""set -e; mkdir {folder}
        {make("train")} | {kind}-copy-egs --random=true --srand=1 ark:- \\
          ark:{folder}/orig.1.ark ark:{folder}/orig.2.ark
        for n in 1 2; do
          {kind}-shuffle-egs --srand=$n "ark:cat {folder}/orig.$n.ark | {finish} |" \\
            ark:{folder}/egs.$n.ark
        done
        {make("valid")} | {finish} >{folder}/valid.ark
        {kind}-subset-egs --n=40 ark:{folder}/valid.ark ark:{folder}/valid_diagnostic.egs
        {kind}-subset-egs --n=40 "ark:cat {pieces} | {finish} |" ark:{folder}/train_diagnostic.egs
        {kind}-subset-egs --n=0 ark:{folder}/valid.ark ark:{folder}/none.egs
        test -f {folder}/none.egs -a ! -s {folder}/none.egs
        cat {folder}/none.egs {folder}/train_diagnostic.egs >{folder}/combine.egs""")
    return folder


def make_frame_egs(subset, options=""):
    return (
        f"nnet3-get-egs --num-pdfs={PDFS} --frame-subsampling-factor=1 {CONTEXT} {options}"
        " --left-context-initial=-1 --right-context-final=-1 --compress=true --num-frames=8"
        f' {features(subset)} "ark,s,cs:grep -F -w -f {subset} ali.scp |'
        ' ali-to-pdf gmm/final.mdl scp:- ark:- | ali-to-post ark:- ark:- |" ark:-'
    )


@pytest.fixture(scope="module")
def frame_egs(kaldi):
    kaldi.run("gunzip -c gmm/ali.1.gz | copy-int-vector ark:- ark,scp:ali.ark,ali.scp")
    return write_egs(kaldi, "egs", "nnet3", make_frame_egs)


def make_chain_egs(subset, supervision="", options=""):
    return (
        f"lattice-copy --include={subset} --ignore-missing 'ark:gunzip -c gmm/lat.1.gz |' ark:-"
        " | lattice-align-phones --replace-output-symbols=true gmm/final.mdl ark:- ark:-"
        " | chain-get-supervision --lattice-input=true --frame-subsampling-factor=3"
        f" --left-tolerance=5 --right-tolerance=5 {supervision} tree/tree 0.trans_mdl ark:- ark:-"
        f" | nnet3-chain-get-egs --srand=0 {CONTEXT} --num-frames=30,21 --compress=true"
        f" --num-frames-overlap=0 --frame-subsampling-factor=3 {options} {features(subset)}"
        " ark,s,cs:- ark:-"
    )


@pytest.fixture(scope="module")
def chain_egs(kaldi):
    kaldi.run("""set -e
        gunzip -c tree/ali.1.gz | ali-to-phones tree/final.mdl ark:- ark:- |
          chain-est-phone-lm --num-extra-lm-states=2000 ark:- phone_lm.fst
        copy-transition-model tree/final.mdl 0.trans_mdl
        chain-make-den-fst tree/tree 0.trans_mdl phone_lm.fst den.fst normalization.fst""")

    return write_egs(kaldi, "cegs", "nnet3-chain", make_chain_egs, NORMALIZE)


class Training:
    """The stages of train_raw_dnn.py. The other two scripts differ in a few words."""

    kind = "nnet3"
    suffix = "raw"
    info = "nnet3-info"
    reader = "nnet3-copy"
    graph = objective = xent = trainer_options = ""
    measure = "log-likelihood"
    shift = "--frame"
    rate = 0.004
    backstitch = 0.0
    sizes = "4,2,1"

    def __init__(self, kaldi, folder, egs):
        self.run, self.folder, self.egs = kaldi.run, folder, egs

    def model(self, iteration):
        return f"{self.folder}/{iteration}.{self.suffix}"

    def network(self, iteration):
        return self.model(iteration)

    def store(self, before, after):
        """Ends a command whose last argument is the network that it writes."""
        return self.model(after)

    def combined(self):
        return self.model("final")

    def merged(self, name, sizes="1:64"):
        return (
            f'"ark,bg:{self.kind}-copy-egs ark:{self.egs}/{name} ark:- |'
            f' {self.kind}-merge-egs --minibatch-size={sizes} ark:- ark:- |"'
        )

    def initialize(self, ours, layers, start=XCONFIG):
        d = self.folder
        ours.write(f"{d}.xconfig", start.replace("DIR", d) + layers)
        ours.run(f"mkdir {d} && nnet-xconfig --config-dir={d}/configs {d}.xconfig")
        self.run(f"""set -e
            nnet3-init {d}/configs/ref.config {d}/configs/ref.raw
            nnet3-init --srand=-2 {d}/configs/init.config {d}/init.raw
            for n in 1 2; do
              {self.kind}-acc-lda-stats --rand-prune=4.0 {d}/init.raw \\
                "ark:{self.kind}-copy-egs ark:{self.egs}/egs.$n.ark ark:- |" {d}/$n.lda_stats
            done
            sum-lda-accs {d}/lda_stats {d}/1.lda_stats {d}/2.lda_stats
            nnet-get-feature-transform {d}/lda.mat {d}/lda_stats
            nnet3-init --srand=-3 {d}/init.raw {d}/configs/final.config {d}/0.raw""")

    def diagnose(self, iteration, subset):
        return self.run(
            f"{self.kind}-compute-prob {self.objective} {self.xent} {self.model(iteration)}"
            f" {self.graph} {self.merged(f'{subset}_diagnostic.egs')}"
        ).stderr

    def score(self, iteration, subset, measure=None, output="output"):
        pattern = REPORTED.format(measure or self.measure, output)
        return float(found(pattern, self.diagnose(iteration, subset))[0])

    def train(self, iteration, job, selection=None, output="output"):
        d, kind = self.folder, self.kind
        cache = f"--read-cache={d}/cache.{iteration}" if iteration else "--verbose=1"
        selection = selection or f"ark:{self.egs}/egs.{job}.ark"
        log = self.run(
            f"{kind}-train --use-gpu=yes {cache} --write-cache={d}/cache.{iteration + 1}"
            f" {self.objective} {self.xent} {self.trainer_options} --print-interval=10"
            " --momentum=0.0 --max-param-change=1.414213562373095"
            f" --backstitch-training-scale={self.backstitch}"
            f" --backstitch-training-interval=1 --l2-regularize-factor=0.5 --srand={iteration}"
            f' "{self.reader} --learning-rate={self.rate} --scale=0.99960000000000004'
            f' {self.model(iteration)} - |{DROPOUT}" {self.graph}'
            f' "ark,bg:{kind}-copy-egs {self.shift}={job} {selection} ark:- |'
            f" {kind}-shuffle-egs --buffer-size=5000 --srand={iteration} ark:- ark:- |"
            f' {kind}-merge-egs --minibatch-size={self.sizes} ark:- ark:- |"'
            f" {d}/{iteration + 1}.{job}.raw"
        ).stderr
        assert math.isfinite(float(found(JOB_OBJECTIVE.format(output), log)[-1]))
        found(rf"\[this line is to be parsed by a script:\] log-prob-per-frame={NUMBER}$", log)
        return log

    def iterate(self):
        for i in range(ITERATIONS):
            for job in JOBS:
                self.train(i, job)
            results = [f"{self.folder}/{i + 1}.{job}.raw" for job in JOBS]
            join = f"nnet3-average {' '.join(results)}" if i else f"nnet3-copy {results[0]}"
            self.run(f"{join} {self.store(i, i + 1)}")

    def progress(self, layers):
        """Returns all that generate_plots.py would find in the log."""
        result = self.run(
            f"{self.info} {self.model(2)} && nnet3-show-progress --use-gpu=no --verbose=2"
            f" {self.model(1)} {self.model(2)}"
        )
        for title in "Parameter differences", "Relative parameter differences":
            [text] = found(rf"^LOG .* {title} per layer are \[ (.*) \]$", result.stderr)
            changes = dict(item.split(":") for item in text.split())
            assert set(changes) >= layers
            assert all(float(change) > 0 for change in changes.values())
        found(
            rf"^component name=tdnn\.relu type=RectifiedLinearComponent,"
            rf".* value-avg={SUMMARY}, deriv-avg={SUMMARY}",
            result.stdout,
        )
        return result.stdout

    def combine(self):
        newest_first = " ".join(self.network(i) for i in (ITERATIONS, ITERATIONS - 1))
        log = self.run(
            f"{self.kind}-combine --use-gpu=yes --max-objective-evaluations=30 {self.objective}"
            f" --verbose=3 {self.graph} {newest_first} {self.merged('combine.egs')}"
            f" {self.combined()}"
        ).stderr
        [(count, before, after)] = found(COMBINED, log)
        assert count in ("1", "2")
        assert float(after) >= float(before)

    def learn(self, layers, gain):
        self.iterate()
        self.combine()
        for subset in "train", "valid":
            assert self.score("final", subset) > self.score(0, subset) + gain
        return self.progress(layers)

    def average_posteriors(self):
        self.run(
            f"nnet3-copy-egs ark:{self.egs}/egs.1.ark ark:- |"
            " nnet3-subset-egs --srand=1 --n=100 ark:- ark:- |"
            " nnet3-merge-egs --minibatch-size=1:128 ark:- ark:- |"
            f" nnet3-compute-from-egs --use-gpu=yes --apply-exp=true {self.network('final')}"
            " ark:- ark:- | matrix-sum-rows ark:- ark:- | vector-sum ark:- post.1.vec"
        )
        return numbers(self.run("vector-sum --binary=false post.1.vec -").stdout)


class AcousticTraining(Training):
    """train_dnn.py"""

    suffix = "mdl"
    info = "nnet3-am-info"
    reader = "nnet3-am-copy --raw=true"

    def network(self, iteration):
        return f'"{self.reader} {self.model(iteration)} - |"'

    def store(self, before, after):
        return f"- | nnet3-am-copy --set-raw-nnet=- {self.model(before)} {self.model(after)}"

    def combined(self):
        return f'"{self.store(ITERATIONS, "final").removeprefix("- ")}"'


class ChainTraining(AcousticTraining):
    """chain/train.py"""

    kind = "nnet3-chain"
    graph = "den.fst"
    objective = CHAIN_OBJECTIVE
    xent = "--xent-regularize=0.1"
    trainer_options = "--apply-deriv-weights=False"
    measure = "log-probability"
    shift = "--frame-shift"
    rate = 0.002
    sizes = "36=4,2,1/27=1:3"

    def combined(self):
        return self.store(ITERATIONS, "final")


def test_what_the_scripts_ask_first(kaldi):
    assert kaldi.attempt("cuda-compiled").returncode in (0, 1)
    result = kaldi.run("feat-to-dim --print-args=false scp:data/feats.scp -")
    assert (result.stdout, result.stderr) == (f"{DIM}\n", "")
    # It leaves after one matrix, when the commands before it have much more to write.
    endless = '"ark:while cat data/feats.scp; do :; done | copy-feats scp:- ark:- |"'
    assert kaldi.run(f"feat-to-dim {endless} -").stdout == f"{DIM}\n"
    lengths = kaldi.run("feat-to-len 'scp:head -n 10 data/feats.scp |' ark,t:-").stdout
    assert [line.split()[0] for line in lengths.splitlines()] == UTTERANCES[:10]
    assert f"num-pdfs {PDFS}\n" in kaldi.run("tree-info gmm/tree").stdout
    assert f"number of pdfs {PDFS}\n" in kaldi.run("am-info gmm/final.mdl").stdout


def test_a_job_whose_lattices_are_in_neither_subset_succeeds(kaldi):
    copy = "lattice-copy --include='{} |' --ignore-missing 'ark:gunzip -c gmm/lat.1.gz |'"
    for listing, count in ("cat valid", len(UTTERANCES[::6])), ("echo elsewhere", 0):
        kaldi.run(f"{copy.format(listing)} ark,scp:special.ark,special.scp")
        assert len(kaldi.read("special.scp").splitlines()) == count


def test_what_a_trainer_logs_for_people(ours, kaldi, frame_egs):
    training = Training(kaldi, "fast", frame_egs)
    training.rate, training.backstitch = 1.0, 0.3
    training.initialize(ours, FRAME_OUTPUT.replace("\n", " max-change=1.5\n"))
    log = training.train(0, 1)
    interval = rf"for minibatches 0-9 is {NUMBER} over [0-9.]+ frames\.$"
    found(rf"^LOG .*\) Average objective function for 'output' {interval}", log)
    for limit in r"For tdnn\.affine, per-component", "The global":
        found(rf"^LOG .*\) {limit} max-change was enforced {NUMBER} ?% of the time\.$", log)


@pytest.mark.parametrize("script", [Training, ChainTraining])
def test_online_ivectors(ours, kaldi, frame_egs, chain_egs, script):
    """The chain examples are unconstrained too, as in the recipes that have i-vectors."""
    lines = kaldi.run("feat-to-len scp:data/feats.scp ark,t:-").stdout.splitlines()
    lengths = map(str.split, lines)
    rows = {key: [[int(key[3]), t % 3] for t in range(0, int(n), 10)] for key, n in lengths}
    kaldi.write("ivectors.txt", "".join(f"{key} {matrix(rows[key])}" for key in rows))
    kaldi.run("copy-feats --compress=true ark:ivectors.txt ark,scp:ivectors.ark,ivectors.scp")
    assert kaldi.run("feat-to-dim scp:ivectors.scp -").stdout == "2\n"

    options = "--online-ivectors=scp:ivectors.scp --online-ivector-period=10"
    if script is ChainTraining:
        options += " --transition-model=0.trans_mdl --normalization-fst-scale=1.0 normalization.fst"
        make = partial(make_chain_egs, supervision="--convert-to-pdfs=false", options=options)
    else:
        make = partial(make_frame_egs, options=f"--length-tolerance=2 {options}")
    egs = write_egs(kaldi, f"{script.kind}-ivector-egs", script.kind, make)

    training = script(kaldi, f"{script.kind}-ivector", egs)
    start = "input name=ivector dim=2" + XCONFIG.replace("0,1)", "0,1,ReplaceIndex(ivector, t, 0))")
    training.initialize(ours, CHAIN_OUTPUTS if script is ChainTraining else FRAME_OUTPUT, start)
    if script is ChainTraining:
        kaldi.run(f"nnet3-am-init 0.trans_mdl {training.folder}/0.raw {training.model(0)}")
    info = training.learn({"tdnn.affine", "output.affine"}, gain=0.1)
    found("^input-node name=ivector dim=2$", info)


def test_train_raw_dnn_with_a_recurrent_network(ours, kaldi, frame_egs):
    training = Training(kaldi, "raw", frame_egs)
    training.trainer_options = (
        "--optimization.min-deriv-time=-10 --optimization.max-deriv-time-relative=10"
    )
    training.rate = 0.03
    training.initialize(ours, f"{RECURRENT}output-layer name=output dim={PDFS}\n")
    head = kaldi.run("nnet3-info raw/0.raw 2>/dev/null | head -n 4 || true").stdout
    assert re.fullmatch(
        r"left-context: 2\nright-context: 2\nnum-parameters: \d+\nmodulus: 1\n", head
    )

    info = training.learn({"tdnn.affine", "lstm.W_all", "output.affine"}, gain=0.02)
    found(rf"^output-node name=output input=\S+ dim={PDFS} objective=linear$", info)
    gates = ["i_t_sigmoid", "f_t_sigmoid", "c_t_tanh", "o_t_sigmoid", "m_t_tanh"]
    statistics = (rf"{gate}=\{{.* value-avg={SUMMARY}, deriv-avg={SUMMARY} \}}" for gate in gates)
    found("type=LstmNonlinearityComponent,.*" + ", ".join(statistics), info)
    found(rf"type=BackpropTruncationComponent,.* clipped-proportion={NUMBER},", info)


def test_train_dnn_ends_with_priors(ours, kaldi, frame_egs):
    training = AcousticTraining(kaldi, "am", frame_egs)
    training.initialize(ours, FRAME_OUTPUT)
    counts = kaldi.run(
        "ali-to-post 'ark:gunzip -c gmm/ali.1.gz |' ark:- |"
        " post-to-tacc --per-pdf=true gmm/final.mdl ark:- pdf_counts.1"
        " && vector-sum --binary=false pdf_counts.1 -"
    ).stdout
    frames = int(kaldi.run("feat-to-len scp:data/feats.scp").stdout)
    assert STATES * sum(numbers(counts)[::STATES]) == frames  # A phone's states are equally long.
    kaldi.run(
        "nnet3-am-init gmm/final.mdl am/0.raw - |"
        " nnet3-am-train-transitions - 'ark:gunzip -c gmm/ali.*.gz|' am/0.mdl"
    )

    training.learn({"tdnn.affine", "output.affine"}, gain=0.5)
    assert training.score("final", "valid", "accuracy") > 2 / PDFS
    posteriors = training.average_posteriors()
    kaldi.run("nnet3-am-adjust-priors am/final.mdl post.1.vec am/adjusted.mdl")
    info = kaldi.run("nnet3-am-info --print-args=false am/adjusted.mdl").stdout
    head = dict(line.split(": ") for line in info.split("# Nnet info follows.\n")[0].splitlines())
    assert {name: float(value) for name, value in head.items()} == pytest.approx(
        {
            "input-dim": DIM,
            "ivector-dim": -1,
            "num-pdfs": PDFS,
            "prior-dimension": PDFS,
            "prior-sum": 1,
            "prior-min": min(posteriors) / sum(posteriors),
            "prior-max": max(posteriors) / sum(posteriors),
        },
        rel=1e-4,
    )


def test_chain_train(ours, kaldi, chain_egs):
    training = ChainTraining(kaldi, "chain", chain_egs)
    training.initialize(ours, CHAIN_OUTPUTS)
    kaldi.run("nnet3-am-init 0.trans_mdl chain/0.raw chain/0.mdl")
    training.learn({"tdnn.affine", "output.affine", "output-xent.affine"}, gain=0.1)
    found(rf"'output' is {NUMBER} \+ {NUMBER} = {NUMBER} per", training.diagnose("final", "valid"))
    assert training.score("final", "valid", output="output-xent") > -math.log(CHAIN_PDFS)


@pytest.mark.parametrize("script", [Training, ChainTraining])
def test_multi_task_egs_train_the_output_that_they_name(request, ours, kaldi, script):
    is_chain = script is ChainTraining
    egs = request.getfixturevalue("chain_egs" if is_chain else "frame_egs")
    training = script(kaldi, f"tasks-{egs}", egs)
    layers = CHAIN_OUTPUTS if is_chain else FRAME_OUTPUT
    training.initialize(ours, layers + layers.replace("name=output", "name=output-1"))
    d = training.folder
    if is_chain:
        kaldi.run(f"nnet3-am-init 0.trans_mdl {d}/0.raw {d}/0.mdl")
    kaldi.run(f"""set -e
        {training.kind}-copy-egs ark:{egs}/egs.1.ark ark,scp:{d}/egs.ark,{d}/egs.1.scp
        awk '!seen[$1]++ {{ print $1, "output-1" }}' {d}/egs.1.scp >{d}/output.1.ark
        awk '!seen[$1]++ {{ print $1, 0.5 }}' {d}/egs.1.scp >{d}/weight.1.ark""")
    selection = f"--outputs=ark:{d}/output.1.ark --weights=ark:{d}/weight.1.ark scp:{d}/egs.1.scp"
    weight = r"Overall average objective function for '{}' is .* over (\S+) frames"
    [whole] = found(weight.format("output"), training.train(0, 1))
    [halved] = found(weight.format("output-1"), training.train(0, 1, selection, "output-1"))
    assert float(halved) == pytest.approx(float(whole) / 2)


def test_dense_targets_with_online_cmvn(ours, kaldi):
    kaldi.run("matrix-sum --binary=false scp:data/cmvn.scp - >global_cmvn.stats")
    kaldi.write("online_cmvn.conf", "# The defaults.\n")

    def make(subset):
        return (
            f"nnet3-get-egs-dense-targets --num-targets={DIM} {CONTEXT} --compress=true"
            f' --num-frames=8 "ark,s,cs:grep -F -w -f {subset} data/feats.scp | apply-cmvn-online'
            ' --config=online_cmvn.conf global_cmvn.stats scp:- ark:- |"'
            " 'ark,s,cs:copy-feats scp:data/feats.scp ark:- |' ark:-"
        )

    training = Training(kaldi, "dense", write_egs(kaldi, "dense-egs", "nnet3", make))
    training.measure = "objective"
    ours.write(
        "dense.xconfig",
        f"input name=input dim={DIM}\nrelu-batchnorm-dropout-layer name=tdnn dim=24\n"
        f"output-layer name=output dim={DIM} objective-type=quadratic include-log-softmax=false\n",
    )
    ours.run("mkdir dense && nnet-xconfig --config-dir=dense/configs dense.xconfig")
    kaldi.run("nnet3-init --srand=-3 dense/configs/final.config dense/0.raw")
    training.learn({"tdnn.affine", "output.affine"}, gain=1)


def test_each_name_leads_to_its_program_and_hides_no_other_of_kaldis():
    links = {path.name: path.resolve(strict=True) for path in NAMES.iterdir()}
    assert all(path == BIN / name.replace("nnet3-", "nnet-") for name, path in links.items())
    assert [name for name in links if name.startswith(("nnet-", "gmm-"))] == [
        "nnet-get-feature-transform"
    ]
    unnamed = {path.name for path in BIN.glob("nnet-*")} - {path.name for path in links.values()}
    only_ours = {"devices", "draw", "export-onnx", "get-utterance-egs", "types", "xconfig"}
    only_ours |= {"fit", "index-data", "interpolate", "prepare-tuning", "import-wav2vec2", "split"}
    assert unnamed <= {f"nnet-{name}" for name in only_ours}
