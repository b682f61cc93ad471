"""What every program does with its command line."""

import gzip
import random
import re
import shutil
import wave

import pytest
import wav2vec2
from conftest import BIN, Shell
from hmm_files import write_hmm_files
from networks import chain, init
from tone_language import write_extractor

PROGRAMS = sorted(path.name for path in BIN.iterdir() if path.name != "jebena")
every_program = pytest.mark.parametrize("program", PROGRAMS)


def section(help_text, title):
    return help_text.split(f"\n{title}:\n")[1].split("\n\n")[0].strip()


def write_chain_files(shell):
    """The language model allows the five phones in any order."""
    pairs = [(a, b) for a in range(1, 6) for b in range(1, 6)]
    shell.write("phone-text.ark", "".join(f"{a}-{b} {a} {b}\n" for a, b in pairs))
    shell.write("phone-lengths.ark", "a 1 14 ; 2 15\nb 3 29\n")
    shell.run(
        "chain-est-phone-lm --ngram-order=2 ark:phone-text.ark phone_lm.fst"
        " && chain-make-den-fst tree trans.mdl phone_lm.fst den.fst normalization.fst"
        " && chain-get-supervision --frame-subsampling-factor=3 tree trans.mdl"
        " ark:phone-lengths.ark ark:supervision.ark"
        " && nnet-chain-get-egs --frame-subsampling-factor=3 --num-frames=15 --left-context=2"
        " --right-context=1 normalization.fst scp:feats.scp ark:supervision.ark ark:cegs.ark"
        " && mkdir den-fsts && cp den.fst den-fsts/default.den.fst"
        " && nnet-copy --edits='rename-node old-name=output new-name=output-default' 1.raw"
        " languages.raw"
    )


def write_graph_files(shell):
    """With silence, the lexicon has the five phones of the tree."""
    shell.write("lexicon.txt", "yes Y E S\nso S O\n")
    shell.write("text", "a yes so\nb so\n")
    shell.run(
        "make-lang lexicon.txt lang && words-to-ids lang/words.txt ark:text ark,t:text.int"
        " && text-to-phones lang ark:text.int ark:phones.ark && estimate-arpa ark:text lm.arpa"
        " && compile-train-graphs tree trans.mdl lang/L.fst ark:text.int ark:graphs.ark"
        " && make-graph --arpa=lm.arpa lang tree trans.mdl HCLG.fst"
    )


def write_decoding_files(shell):
    shell.write("hypotheses.txt", "a yes\nb so\n")
    shell.run(
        "nnet-latgen-faster --acoustic-scale=1 --lattice-beam=4 1.mdl HCLG.fst scp:feats.scp"
        " ark:lat.ark ark:best.words ark:best.ali"
    )


def write_online_files(shell):
    shell.write("fbank.conf", "--num-mel-bins=13\n")
    shell.write("G.fst", "0 0 1 1\n0 0 2 2\n0\n")
    shell.write(
        "numbers.arpa", "\\data\\\nngram 1=4\n\\1-grams:\n-1 1\n-1 2\n-99 4\n-1 5\n\\end\\\n"
    )
    write_extractor(shell.folder / "ivector", 13, level=0)
    names = {
        "global-cmvn-stats": "global_cmvn.stats",
        "cmvn-config": "online_cmvn.conf",
        "splice-config": "splice.conf",
        "lda-matrix": "final.mat",
        "diag-ubm": "final.dubm",
        "ivector-extractor": "final.ie",
    }
    shell.write("ivector_extractor.conf", "".join(f"--{o}=ivector/{n}\n" for o, n in names.items()))
    shell.run(
        "arpa-to-const-arpa --bos-symbol=4 --eos-symbol=5 numbers.arpa G.carpa"
        " && lattice-align-words-lexicon lang/phones/align_lexicon.int 1.mdl"
        " ark:lat.ark ark:aligned.ark"
        " && vosk-export --arpa=lm.arpa --fbank-config=fbank.conf"
        " lexicon.txt lang/phones.txt tree 1.mdl vosk"
        " && vosk-to-lang vosk recovered && words-to-ids recovered/words.txt ark:text ark:-"
        " | compile-train-graphs vosk/am/{tree,final.mdl} recovered/L.fst ark:- ark:vosk-graphs.ark"
        " && nnet-latgen-faster vosk/am/final.mdl ark:vosk-graphs.ark"
        " scp:feats.scp ark:vosk-lat.ark"
    )


def write_ctc_files(shell):
    shell.write("tokens.txt", "\n".join(["<blank>", "<space>", *"YESOABCD"]))
    shell.run("make-lang --topology=ctc lexicon.txt ctc-lang")
    wav2vec2.write_folder(shell.folder / "wav2vec2", wav2vec2.SMALLEST)


@pytest.fixture(scope="module")
def conventional_files(tmp_path_factory):
    """A folder with the files that the examples name: two utterances, ten classes, two models."""
    shell = Shell(tmp_path_factory.mktemp("conventional"))
    keys = ["a", "b"]
    for key in keys:
        with wave.open(str(shell.folder / f"{key}.wav"), "wb") as audio:
            audio.setparams((1, 2, 16000, 0, "NONE", ""))
            audio.writeframes(random.Random(key).randbytes(2 * 4880))  # 29 frames.
    shell.write("wav.scp", "a a.wav\nb b.wav\n")
    shell.write("segments", "a-1 a 0 0.2\n")
    shell.write("utt2spk", "a speaker\nb speaker\n")
    shell.write("spk2utt", "speaker a b\n")
    shell.write("ranges", "a 0 0 0 20 3\nb 1 0 5 20 7\n")
    shell.write("utt2label", "a 3\nb 7\n")
    shell.write("ali.ark", "".join(f"{key}{' 7' * 29}\n" for key in keys))
    shell.run(
        "compute-mfcc-feats scp:wav.scp ark,scp:feats.ark,feats.scp"
        " && compute-cmvn-stats --spk2utt=ark:spk2utt scp:feats.scp ark,scp:cmvn.ark,cmvn.scp"
        " && compute-vad scp:feats.scp ark,scp:vad.ark,vad.scp"
        " && cp feats.ark targets.ark"
        " && matrix-sum-rows ark:feats.ark ark:vectors.ark"
        " && ali-to-post ark:ali.ark ark:post.ark"
        " && nnet-get-egs --num-pdfs=10 --num-frames=8 --left-context=1 --right-context=1"
        " scp:feats.scp ark:post.ark ark:egs.ark"
    )
    layer = "Tdnn input-dim=13 output-dim=10 time-offsets=-1,0,1"
    for seed in (1, 2):
        init(shell, chain(13, tdnn=layer, softmax="LogSoftmax dim=10"), f"{seed}.raw", seed)
    shell.run("for n in 1 2; do nnet-acc-lda-stats $n.raw ark:egs.ark $n.stats || exit; done")
    write_hmm_files(shell, phones=5)
    shell.run("nnet-am-init tree topo 1.raw 1.mdl && copy-transition-model 1.mdl trans.mdl")
    shell.write("counts.vec", f"[{' 3' * 10} ]\n")
    shell.write("network.xconfig", "input name=input dim=13\noutput name=output input=Sum(0, 9)\n")
    shell.run("nnet-init network.xconfig xvector.raw")
    shell.run("cp 1.raw 0.raw && nnet-index-data 0.raw feats.scp ark:post.ark index")
    write_graph_files(shell)
    write_decoding_files(shell)
    write_chain_files(shell)
    write_online_files(shell)
    write_ctc_files(shell)
    return shell.folder


@every_program
def test_the_example_in_the_help_works(shell, conventional_files, program):
    shutil.copytree(conventional_files, shell.folder, dirs_exist_ok=True)
    result = shell.run("set -e\n" + section(shell.run(f"{program} --help").stderr, "Example"))
    assert "WARNING" not in result.stderr
    assert not re.search(r"^LOG \(\S*<", result.stderr, re.MULTILINE), "a template's arguments"


@every_program
def test_help_has_a_usage_and_an_example(shell, program):
    result = shell.run(f"{program} --help")
    assert result.stdout == ""
    assert section(result.stderr, "Usage").startswith(f"{program} [options]")
    assert f"{program} " in section(result.stderr, "Example")
    assert "--allow-commands" in section(result.stderr, "Options")


@every_program
def test_an_unknown_option_is_rejected(shell, program):
    shell.stops(f"{program} --no-such-option=1 a b", "--no-such-option")


def test_the_notes_end_the_help_and_are_in_the_manual_page(shell):
    notes = shell.run("nnet-copy --help").stderr.split("\nOptions:\n")[1].split("\nNotes:\n")[1]
    assert "- `add-classes count=` widens" in notes
    page = gzip.decompress((BIN.parent / "share/man/man1/jebena-nnet-copy.1.gz").read_bytes())
    assert page.split(b".SH NOTES\n")[1].count(b".IP") == notes.count("\n- ")


@pytest.mark.parametrize(
    ("subject", "name", "option"),
    [
        ("layers", "tdnnf-layer", "bypass-scale=0.66"),
        ("components", "TdnnComponent", "max-change=0"),
    ],
)
def test_a_type_is_described_alone_and_in_its_list(shell, subject, name, option):
    entry = shell.run(f"nnet-types {name}").stdout
    assert entry.startswith(f"{name}\n")
    assert option in entry.partition("Options:")[2].split()
    assert entry in shell.run(f"nnet-types {subject}").stdout
    shell.stops(f"nnet-types {name}s", f'there is no type "{name}s"')


def test_no_arguments_give_the_help_and_status_1(shell):
    result = shell.attempt("copy-feats")
    assert (result.returncode, result.stderr) == (1, shell.run("copy-feats --help").stderr)


@pytest.mark.parametrize("arguments", ["ark:a", "ark:a ark:b ark:c"])
def test_a_wrong_number_of_arguments_gives_the_usage_and_status_1(shell, arguments):
    shell.stops(f"copy-feats {arguments}", "usage: copy-feats")
    assert shell.attempt(f"copy-feats {arguments}").returncode == 1


def test_an_option_after_the_arguments_is_pointed_out(shell):
    shell.stops("copy-feats ark:a ark:b --compress=true", "move", "--compress=true")


def test_the_command_is_echoed_as_a_shell_would_read_it(shell):
    echo = shell.run("feat-to-len 'ark:true |'").stderr
    assert echo == "feat-to-len 'ark:true |' \n"
    assert shell.run("feat-to-len --print-args=false 'ark:true |'").stderr == ""


def test_the_command_line_wins_over_a_config_file(shell):
    shell.write("conf", "--scale=2  # doubled\n--change_dim=3\n")
    shell.write("v", "[ 1 2 ]\n")
    result = shell.run("copy-vector --scale=3 --config=conf --binary=false v -")
    assert result.stdout == " [ 3 6 0 ]\n"
