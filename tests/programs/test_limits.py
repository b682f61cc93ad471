"""Input beyond a limit of docs/errors.md stops the program, names the limit and takes no memory.

Those of words, lines, columns, parameters and nesting are tested beside their readers.
"""

import struct

import pytest
from conftest import memory_cap
from networks import chain, example

FAR = 2**28 + 1
INIT = "nnet-init in out"
# Silenced, or its log could come after the error of the next stage.
INIT_INTO = "nnet-init in - 2>/dev/null |"
TREE = "ContextDependency {} 0 ToPdf CE {} EndContextDependency\n"
TOPOLOGY = (
    "<Topology> <TopologyEntry> <ForPhones> {} </ForPhones>"
    " <State> 0 <PdfClass> 0 <Transition> 1 1 </State> <State> 1 </State>"
    " </TopologyEntry> </Topology>\n"
)


@pytest.mark.parametrize(
    ("content", "command", "limit"),
    [
        pytest.param(chain(2**24 + 1), INIT, 2**24, id="node"),
        pytest.param(chain(2**24, reads="Append(input, input)"), INIT, 2**24, id="append"),
        pytest.param(chain(1, reads=f"Offset(input, {FAR})"), INIT, 2**28, id="offset"),
        pytest.param(
            chain(1, a=f"Tdnn input-dim=1 output-dim=1 time-offsets=0,{FAR}"),
            INIT,
            2**28,
            id="tdnn",
        ),
        pytest.param(
            chain(1, reads="Sum(Round(input, 257), Round(input, 256))"),
            f"{INIT_INTO} nnet-info -",
            2**16,
            id="modulus",
        ),
        pytest.param(
            "input name=input dim=4097\nidct-layer name=a affine-transform-file=idct.mat\n",
            INIT,
            2**12,
            id="idct",
        ),
        pytest.param(
            example("a", input={(0, FAR): [1]}), "nnet-copy-egs ark:in ark:out", 2**28, id="index"
        ),
        pytest.param(
            chain(1),
            f"{INIT_INTO} nnet-compute --extra-left-context={2**24 + 1} - ark:in ark:out",
            2**24,
            id="context",
        ),
        pytest.param(
            b"a \0BFM " + struct.pack("<bibi", 4, 1, 4, 1) + bytes(4),
            f"splice-feats --left-context={2**24} ark:in ark:out",
            2**24,
            id="splice",
        ),
        pytest.param(
            b"\0B<LDAACCS> <VECSIZE> \4\1\0\0\0<NUMCLASSES> \4\1\0\0\0<ZERO_ACCS> FV \4\0\0\0\0"
            b"<FIRST_ACCS> FM \4\0\0\0\0\4\0\0\0\0<SECOND_ACCS> FP \4"
            + struct.pack("<i", 2**15 + 1),
            "sum-lda-accs out in",
            2**15,
            id="packed",
        ),
        pytest.param(TREE.format(65, 0), "tree-info in", 64, id="window"),
        pytest.param(TREE.format(1, 2**24 + 1), "tree-info in", "1677721", id="pdf"),
        pytest.param(
            TOPOLOGY.format(2**24 + 1), "gmm-init-mono in 1 out tree", "1677721", id="phone"
        ),
        pytest.param(
            "a \n0 200000 1 1\n200000\n\n", "copy-graphs ark:in ark:out", 100000, id="states"
        ),
    ],
)
def test_input_beyond_a_limit_stops_and_names_it(shell, content, command, limit):
    shell.write("in", content)
    shell.stops(f"{memory_cap(1000)} {command}", str(limit))
