"""Reads graphs and language models back, for the tests that judge them."""

import heapq
import math
import struct


def read_symbols(text):
    return {symbol: int(number) for symbol, number in map(str.split, text.decode().splitlines())}


class Graph:
    """The first binary FST in `data`, which must be of the type vector."""

    def __init__(self, data):
        offset = data.index(b"standard") + len(b"standard")
        _, _, _, self.start, states, _ = struct.unpack_from("<iiQqqq", data, offset)
        offset += 40
        self.finals, self.arcs = [], []
        for _ in range(states):
            final, count = struct.unpack_from("<fq", data, offset)
            offset += 12 + 16 * count
            self.finals.append(final)
            self.arcs.append(list(struct.iter_unpack("<iifi", data[offset - 16 * count : offset])))

    def best_cost(self, words):
        """Of the paths with these outputs. No cycle has a negative cost, but an arc may."""
        best = {}
        queue = [(0.0, self.start, 0)]
        while queue:
            cost, state, done = heapq.heappop(queue)
            if cost >= best.get((state, done), math.inf):
                continue
            best[state, done] = cost
            for _, word, step, to in self.arcs[state]:
                if word == 0 or words[done : done + 1] == [word]:
                    heapq.heappush(queue, (cost + step, to, done + (word != 0)))
        ends = [c + self.finals[state] for (state, done), c in best.items() if done == len(words)]
        return min(ends, default=math.inf)

    def paths(self):
        """(inputs, outputs, cost) of each path without a self-loop. No other cycle may exist."""
        stack = [(self.start, (), (), 0.0)]
        while stack:
            state, inputs, outputs, cost = stack.pop()
            if self.finals[state] < math.inf:
                yield inputs, outputs, cost + self.finals[state]
            for label, word, step, to in self.arcs[state]:
                if to != state:
                    more = (inputs + (label,) * (label > 0), outputs + (word,) * (word > 0))
                    stack.append((to, *more, cost + step))


class Arpa:
    def __init__(self, text):
        self.probabilities, self.backoffs = {}, {}
        for fields in (line.split("\t") for line in text.splitlines() if "\t" in line):
            ngram = tuple(fields[1].split())
            self.probabilities[ngram] = 10 ** float(fields[0])
            self.backoffs[ngram] = 10 ** float(fields[2]) if len(fields) > 2 else 1

    def probability(self, history, word):
        if (*history, word) in self.probabilities:
            return self.probabilities[*history, word]
        return self.backoffs.get(history, 1) * self.probability(history[1:], word)

    def cost(self, sentence):
        words = ("<s>", *sentence, "</s>")
        return -sum(math.log(self.probability(words[:n], words[n])) for n in range(1, len(words)))
