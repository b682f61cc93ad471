"""The command jebena, what the build derives from --help, and an installed tree."""

import gzip
import os
import re
from pathlib import Path

import pytest
from conftest import BIN, ROOT, Shell
from tones import tone

BUILD = BIN.parent
PROGRAMS = sorted(path.name for path in BIN.iterdir() if path.name != "jebena")


def listed(shell):
    return dict(re.findall(r"^  (\S+) +(\S.*)", shell.run("jebena help all").stdout, re.MULTILINE))


def test_the_list_has_a_line_for_every_program_and_script(shell):
    commands = listed(shell)
    scripts = {path.stem for path in (ROOT / "scripts").glob("*.*")}
    assert commands.keys() >= {*PROGRAMS, *scripts, "run", "train-network", "recipe-fsdd-vae"}
    assert shell.run("copy-feats --help").stderr.startswith(commands["copy-feats"] + ".\n")


def test_a_newcomer_sees_a_dozen_commands_and_then_an_example_and_few_options(shell):
    commands = shell.run("jebena").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = [line.split()[0] for line in commands.splitlines()]
    assert len(names) <= 13
    for name in set(names) - {"demo", "help", "path"}:
        lead = shell.run(f"jebena help {name}").stdout.partition("More options:")[0]
        assert 0 < lead.index(f"jebena {name} ", lead.index("Example:")) < lead.index("Options:")
        assert lead.count("\n  --") <= 8


def test_the_version_names_the_back_ends_and_libraries(shell):
    version = shell.run("jebena --version").stdout
    logged = re.search(r"LOG \S+\[(.*?)]", shell.run("echo a 1 | ali-to-post ark:- ark:-").stderr)[
        1
    ]
    assert version.startswith(f"jebena {logged}\n")
    plug_ins = [
        name for name in ("cuda", "opencl") if (BUILD / f"lib/libjebena-{name}.so").exists()
    ]
    assert f"Back ends: {', '.join(['cpu', *plug_ins])};" in version
    assert re.search(r"libsndfile +\d+\.\d+", version)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("copy-feats --compres=true ark:a ark:b", "did you mean --compress?"),
        ("nnet-train --moemntum=0 a ark:b c", "did you mean --momentum?"),
        ("nnet-train --gpu=no a ark:b c", "did you mean --use-gpu?"),
        ("copy-feats --config=conf ark:a ark:b", 'conf:1: unknown option "--binnary"; did you'),
        ("copy-feats --zebra ark:a ark:b", "--help lists the options"),
        ("jebena train --learning_rat 1 list model", "did you mean --learning-rate?"),
        ("jebena train --zebra=1 list model", "--help lists the options"),
        ("jebena data-dir subset --speakrs 2 a b", "did you mean --speakers?"),
        ("jebena nnet3-train", "did you mean nnet-train?"),
        ("jebena ../bin/copy-feats", "unknown command"),
        ("jebena zebra", "lists the commands"),
        ("jebena --verison", "did you mean --version?"),
        ("jebena run", "expected a model folder"),
        ("jebena run --gpu 0 conf model", "conf: no such folder"),
        ("jebena evaluate . list", "not a model folder"),
    ],
)
def test_a_mistake_gets_advice(shell, command, advice):
    shell.write("conf", "--binnary=false\n")
    shell.stops(command, advice)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("train", "train-classifier"),
        ("train classifier", "train-classifier"),
        ("train recognizer", "train-recognizer"),
        ("train --lexicon words", "train-recognizer"),
        ("run --gpu 0 --mem=1G -- labels", "classify"),
        ("run words", "transcribe"),
        ("run --times words", "transcribe"),
        ("run --times --gpu 0 words", "transcribe"),
        ("train speaker", "train-speaker"),
        ("run voices", "embed"),
        ("evaluate voices", "evaluate-speaker"),
        ("evaluate labels", "evaluate-classifier"),
        ("evaluate words", "evaluate-recognizer"),
    ],
)
def test_the_model_or_the_options_choose_the_script(shell, command, script):
    shell.run("mkdir labels words voices")
    shell.write("voices/format", "jebena-speaker 1\n")
    shell.write("labels/format", "jebena-classifier 1\n")
    shell.write("words/format", "jebena-recognizer 1\r\n")
    shell.stops(f"jebena {command}", f"{script}: error: wrong number of arguments")


@pytest.mark.parametrize(
    ("switch", "replaces"), [("", False), ("--overwrite", True), ("--overwrite false", False)]
)
def test_a_switch_alone_is_true(shell, switch, replaces):
    shell.run("mkdir clips model && echo jebena-classifier 1 >model/format")
    shell.write("clips/a.wav", tone(400))
    assert shell.run("jebena data-dir make clips data").stdout == "data: 1 utterance of 1 speaker\n"
    assert (shell.attempt(f"jebena data-dir make {switch} clips data").returncode == 0) == replaces
    shell.write("list", "clips/a.wav\tx\nclips/a.wav\ty\n")
    shell.write("bad", "no-such-layer\n")  # It ends the run before the training.
    cause = "no-such-layer" if replaces else "--overwrite"
    shell.stops(f"jebena train --network=bad {switch} list model", cause)


def test_each_command_has_a_manual_page_with_all_of_its_options(shell):
    pages = {path.name: path for path in (BUILD / "share/man/man1").iterdir()}
    fronts = {"train", "fine-tune", "import", "run", "evaluate", "export", "demo", "path", "help"}
    commands = listed(shell).keys() - fronts
    assert pages.keys() == {"jebena.1.gz", *(f"jebena-{name}.1.gz" for name in commands)}
    for name in "nnet-train", "compute-mfcc-feats", "train-recognizer", "data-dir subset":
        page = gzip.decompress(pages[f"jebena-{name.split()[0]}.1.gz"].read_bytes()).decode()
        terms = re.findall(r"^\.TP\n\\fB(.*)\\fR\n[^.]", page.replace("\\-", "-"), re.MULTILINE)
        text = shell.run(f"jebena {name} --help 2>&1").stdout
        options = re.findall(r"^  (--[\w.-]+(?:=\S*)?)", text, re.MULTILINE)
        assert len(options) > 5
        assert {term.split()[0] for term in terms} >= set(options)


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("jebena nnet-av", ["nnet-average"]),
        ("jebena --v", ["--version"]),
        ("jebena nnet-train --srand = 1 --mom", ["--momentum="]),
        ("jebena nnet-train ''", []),
        ("jebena train rec", ["recognizer", "recordings.txt"]),
        ("jebena train recognizer --lex", ["--lexicon="]),
        ("jebena run --tim", ["--times="]),
        ("jebena data-dir s", ["split", "subset"]),
        ("jebena data-dir split data --b", ["--by"]),
        ("jebena '$(touch made)' --", ["--help", "--version"]),
        ("copy-feats --compress", ["--compress=", "--compression-method="]),
    ],
)
def test_completion(shell, line, offers):
    shell.write("recordings.txt", "")
    result = shell.run(f"""source '{BUILD}/share/bash-completion/completions/jebena'
        COMP_WORDS=({line}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        read -r _ _ _ _ function name < <(complete -p "${{COMP_WORDS[0]}}")
        "$function" "$name" && echo "${{COMPREPLY[@]}}" && test ! -e made""")
    assert result.stdout.split() == offers


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Over programs of Kaldi's, and then moved. Its bin/ is all that PATH has of ours."""
    shell = Shell(tmp_path_factory.mktemp("installed"))
    shell.run("mkdir -p first/bin")
    for name in "copy-feats", "nnet-copy", "nnet3-train":
        shell.write(f"first/bin/{name}", "#!/bin/sh\necho Kaldi; exit 9\n")
    shell.run("chmod +x first/bin/*")
    shell.run(f"cmake --install '{BUILD}' --prefix first --component Unspecified")
    shell.prefix = (shell.folder / "first").rename(shell.folder / "it's $new")
    shell.env = {name: value for name, value in os.environ.items() if name != "JEBENA_BIN"}
    shell.env["PATH"] = f"{shell.prefix}/bin:/usr/bin:/bin"
    return shell


def test_an_install_leaves_kaldis_programs_alone(installed):
    names = {path.name for path in (installed.prefix / "bin").iterdir()}
    assert names == {"jebena", "copy-feats", "nnet-copy", "nnet3-train"}
    assert installed.attempt("copy-feats").stdout == "Kaldi\n"
    pipe = "'ark:echo a [ 1 2 ] | copy-feats ark:- ark:- |'"
    assert installed.run(f"jebena feat-to-dim {pipe} -").stdout == "2\n"
    under_kaldi = 'PATH="$(jebena path kaldi):$PATH"; nnet3-train --help && ! nnet-copy'
    assert "nnet3-train [options]" in installed.run(under_kaldi).stderr


def test_an_installed_tree_needs_nothing_outside_itself(installed):
    paths = list(installed.prefix.rglob("*"))
    assert all(path.resolve(strict=True).is_relative_to(installed.prefix) for path in paths)
    loaded = installed.run('ldd "$(jebena path)/nnet-train"').stdout
    folders = {Path(x).resolve().parent for x in re.findall(r"libjebena\S+ => (.*) \(", loaded)}
    assert folders == {installed.prefix / "lib/jebena/lib"}
    assert installed.run("jebena nnet-devices").stdout == Shell(BUILD).run("nnet-devices").stdout
    assert {"jebena-classify.1.gz", "kaldi.md"} < {path.name for path in paths}
    assert (installed.prefix / "share/bash-completion/completions/jebena").is_file()
    assert "--dir=exp/fsdd " in installed.run('"$(jebena path)/../egs/fsdd/run.sh" --help').stdout


def test_an_installed_tree_learns_a_folder_of_audio(installed):
    for label, hertz in ("low", 300), ("high", 1500):
        installed.run(f"mkdir -p audio/{label}")
        for number in range(4):
            installed.write(f"audio/{label}/{number}.wav", tone(hertz + 10 * number))
    installed.write("new.wav", tone(1520))
    before = set(installed.prefix.rglob("*"))
    result = installed.run("""set -e
        jebena data-dir make --subfolders=label audio data >&2
        jebena data-dir list --clips=clips data >list
        jebena train --subtract-mean=false --dim=16 --strides=3 --jobs=1 list model
        jebena run model new.wav""")
    assert result.stdout.startswith("new.wav\thigh\t")
    assert not re.search("[\r\033]", result.stderr)
    assert set(installed.prefix.rglob("*")) == before
