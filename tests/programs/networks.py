"""Writes configs and examples as text, and reads models and tables back from it."""

import re


def chain(dim, *, reads="input", objective="linear", **components):
    """A config in which each component has a node of its name, which reads the one before."""
    lines = [f"input-node name=input dim={dim}"]
    for name, settings in components.items():
        kind, options = settings.split(" ", 1)
        lines.append(f"component name={name} type={kind}Component {options}")
        lines.append(f"component-node name={name} component={name} input={reads}")
        reads = name
    lines.append(f"output-node name=output input={reads} objective={objective}")
    return "".join(f"{line}\n" for line in lines)


def init(shell, config, model="1.raw", seed=0):
    shell.write("nnet.config", config)
    shell.run(f"nnet-init --srand={seed} nnet.config {model}")


def matrix(rows):
    return "[\n" + "\n".join(" ".join(map(str, row)) for row in rows) + " ]\n"


def example(key, **ios):
    """Each io maps (n, t) to a row."""
    text = f"{key} <Nnet3Eg> <NumIo> {len(ios)} "
    for name, rows in ios.items():
        indexes = "".join(f"<I1> {n} {t} 0 " for n, t in rows)
        text += f"<NnetIo> {name} <I1V> {len(rows)} {indexes}{matrix(rows.values())}</NnetIo> "
    return text + "</Nnet3Eg>\n"


def numbers(text):
    return [float(word) for word in text.split() if word not in ("[", "]")]


def flat(rows):
    return [value for row in rows for value in row]


def table(text):
    """The rows of each matrix, by key."""
    entries = re.findall(r"(\S+) +\[\s*([^]]*)]", text)
    return {key: [numbers(row) for row in rows.splitlines()] for key, rows in entries}


class Model:
    """`model["a"]["Count"]` lists the numbers of one field; a flag is "T" or "F"."""

    def __init__(self, shell, name, options=""):
        text = shell.run(f"nnet-copy --binary=false {options} {name} -").stdout
        head, *components = text.split("<ComponentName> ")
        self.nodes = head.split("\n\n")[0].splitlines()[1:]
        self.types = {}
        self.fields = {}
        for component in components:
            title, kind, body = component.split(" ", 2)
            self.types[title] = kind.removeprefix("<").removesuffix("Component>")
            self.fields[title] = {
                token: value.strip() if value.strip() in ("T", "F") else numbers(value)
                for token, value in re.findall(r"<(\w+)>([^<]*)", body)
            }

    def __getitem__(self, component):
        return self.fields[component]

    def parameters(self, component):
        return self[component]["LinearParams"] + self[component]["BiasParams"]
