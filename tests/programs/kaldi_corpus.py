"""What a Kaldi recipe has before it trains a network: features, and a GMM system's alignments."""

import random

from hmm_files import topology
from networks import matrix

PHONES = range(1, 5)
STATES = 3
DIM = 6
UTTERANCES = [f"spk{speaker}-{number}" for speaker in range(4) for number in range(8)]

GMM_TOPOLOGY = (
    f"<Topology> <TopologyEntry> <ForPhones> {' '.join(map(str, PHONES))} </ForPhones>\n"
    + "".join(
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.75 <Transition> {s + 1} 0.25 </State>\n"
        for s in range(STATES)
    )
    + f"<State> {STATES} </State> </TopologyEntry> </Topology>\n"
)


def stay(state, frames):
    """Transition ids, for a state counted from 0 over all phones. Self-loops come last."""
    return [2 * state + 2] + [2 * state + 1] * (frames - 1)


def lattice(ids):
    """As after determinisation: arcs and the final weight carry ids that straddle the phones."""
    first, second, last = ("_".join(map(str, part)) for part in (ids[:7], ids[7:-4], ids[-4:]))
    return f"\n0 1 1 1.5,20,{first}\n1 2 2 0.5,90,{second}\n2 0.1,7,{last}\n"


def write_corpus(shell):
    """data/ has the features, gmm/ alignments and lattices, and tree/ those of a chain model."""
    generator = random.Random(0)
    means = [[generator.gauss(0, 2) for _ in range(DIM)] for _ in range(STATES * len(PHONES))]
    tables = dict.fromkeys(["feats.txt", "gmm/ali", "gmm/lat", "tree/ali"], "")
    for key in UTTERANCES:
        ids, chain_ids = [], []
        for phone in generator.choices(range(len(PHONES)), k=generator.randint(6, 9)):
            frames = generator.randint(2, 4)
            chain_ids += stay(phone, frames)
            for state in range(STATES * phone, STATES * (phone + 1)):
                ids += stay(state, frames)
        rows = [[round(generator.gauss(m, 1), 3) for m in means[(i - 1) // 2]] for i in ids]
        tables["feats.txt"] += f"{key} {matrix(rows)}"
        tables["gmm/ali"] += f"{key} {' '.join(map(str, ids))}\n"
        tables["gmm/lat"] += f"{key} {lattice(ids)}\n"
        tables["tree/ali"] += f"{key} {' '.join(map(str, chain_ids))}\n"

    shell.run("mkdir data gmm tree")
    for name, text in tables.items():
        shell.write(name, text)
    shell.write("gmm/topo", GMM_TOPOLOGY)
    shell.write("tree/topo", topology(PHONES))
    shell.write("data/utt2spk", "".join(f"{key} {key[:4]}\n" for key in UTTERANCES))
    by_speaker = [UTTERANCES[first : first + 8] for first in range(0, len(UTTERANCES), 8)]
    shell.write("data/spk2utt", "".join(f"{k[0][:4]} {' '.join(k)}\n" for k in by_speaker))
    shell.run(f"""set -e
        copy-feats --compress=true ark:feats.txt ark,scp:data/feats.ark,data/feats.scp
        compute-cmvn-stats --spk2utt=ark:data/spk2utt scp:data/feats.scp \\
          ark,scp:data/cmvn.ark,data/cmvn.scp
        for system in gmm tree; do
          gmm-init-mono $system/topo {DIM} $system/final.mdl $system/tree
          copy-int-vector ark:$system/ali "ark:|gzip -c >$system/ali.1.gz"
        done
        lattice-copy ark:gmm/lat 'ark:|gzip -c >gmm/lat.1.gz'""")
