"""Makes models whose every parameter counts, and runs them both here and in ONNX Runtime."""

import re

import kaldiio
import numpy as np
import onnx
import onnxruntime

TOLERANCE = 1e-4
ONE_CHUNK = "--frames-per-chunk=100000"
SHAPES = ((1, 1), (2, 2), (3, 9), (1, 31), (2, 140))
RANDOM_VECTORS = "Bias|BiasParams|Offsets|Output|Params|Scales|StatsMean|StatsVar|w_h"


def randomized(text, random):
    """A new model has zeros and ones in places that would then hide a mistake."""

    def vector(match):
        token, size = match[1], len(match[2].split())
        values = (
            random.uniform(0.5, 1.5, size) if token == "StatsVar" else random.normal(0, 0.5, size)
        )
        return f"<{token}>  [ {' '.join(map(str, values))} ]"

    def matrix(match):
        rows = [row.split() for row in match[2].splitlines()]
        values = random.normal(0, len(rows[0]) ** -0.5, (len(rows), len(rows[0])))
        return f"<{match[1]}>  [\n" + "\n".join(" ".join(map(str, row)) for row in values) + " ]"

    text = re.sub(rf"<({RANDOM_VECTORS})>  \[ ([^]\n]+)]", vector, text)
    text = re.sub(r"<(LinearParams|Params)>  \[\n([^]]+)]", matrix, text)
    return text.replace("<Count> 0 <StatsMean>", "<Count> 100 <StatsMean>")


def make_model(shell, config, name="1.raw"):
    """From a config or an xconfig."""
    shell.write("network", config)
    text = shell.run("nnet-init --binary=false network -").stdout
    shell.write(name, randomized(text, np.random.default_rng(0)))


class Exported:
    def __init__(self, shell, options="", model="1.raw"):
        self.shell = shell
        shell.run(f"nnet-export-onnx {options} {model} model.onnx")
        path = str(shell.folder / "model.onnx")
        onnx.checker.check_model(path, full_check=True)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, settings, ["CPUExecutionProvider"])
        self.metadata = self.session.get_modelmeta().custom_metadata_map

    def inputs(self, batch, frames):
        random = np.random.default_rng([batch, frames])
        sizes = {"batch": batch, "frames": frames}
        return {
            port.name: random.standard_normal([sizes.get(n, n) for n in port.shape], np.float32)
            for port in self.session.get_inputs()
        }

    def run(self, inputs, output=None):
        return self.session.run(output and [output], inputs)[0]

    def expected(self, command, batches):
        """What `command`, which ends with a model, gives for each batch."""
        keys = [[f"{i}-{n}" for n in range(len(batch["input"]))] for i, batch in enumerate(batches)]
        for port in batches[0]:
            table = {}
            for names, batch in zip(keys, batches, strict=True):
                table.update(zip(names, batch[port], strict=True))
            kaldiio.save_ark(str(self.shell.folder / f"{port}.ark"), table)
        if "ivector" in batches[0]:
            command = command.replace(" ", " --ivectors=ark:ivector.ark ", 1)
        self.shell.run(f"{command} ark:input.ark ark:output.ark")
        outputs = dict(kaldiio.load_ark(str(self.shell.folder / "output.ark")))
        return [np.stack([outputs[key] for key in names]) for names in keys]

    def matches(self, command, shapes=SHAPES, output=None):
        """Each shape is (batch, frames). Returns the largest difference."""
        batches = [self.inputs(*shape) for shape in shapes]
        return max(
            difference(self.run(batch, output), expected)
            for batch, expected in zip(batches, self.expected(command, batches), strict=True)
        )


def difference(actual, expected):
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=TOLERANCE, equal_nan=False, strict=True
    )
    return np.abs(actual - expected).max()


def matches_nnet_compute(shell, options="", model="1.raw"):
    return Exported(shell, options, model).matches(f"nnet-compute {ONE_CHUNK} {options} {model}")
