"""The decisions of train-recognizer.sh that need no training."""

import itertools
import random
import sys

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "scripts/lib"))
from jebena.recognizer import sizes, tuning, utterances, verdict  # noqa: E402
from jebena.recognizer.utterances import MAX_SECONDS, AlignedWord, Utterance  # noqa: E402


def corpus(hours, seconds=4):
    return [Utterance(key, seconds, 12 * seconds, ("1",)) for key in range(int(hours * 900))]


@pytest.mark.parametrize("seed", range(20))
def test_segments_tile_a_long_utterance_and_are_cut_in_pauses(seed):
    chance = random.Random(seed)
    words, time = [], chance.uniform(0, 3)
    for number in range(chance.randint(40, 400)):
        words.append(AlignedWord(time, time + chance.uniform(0.1, 0.8), str(number)))
        time = words[-1].end + (0.5 if number % 6 == 5 else chance.uniform(0, 0.05))
    utterance = Utterance(7, time, 1, tuple(word.word for word in words))
    segments = utterances.segments_of(utterance, words)

    assert tuple(word for segment in segments for word in segment.words) == utterance.words
    assert (segments[0].start, segments[-1].end) == (0, time)
    assert max(segment.end - segment.start for segment in segments) <= MAX_SECONDS + 0.5
    for before, after in itertools.pairwise(segments):
        assert before.end == after.start
        assert int(before.words[-1]) % 6 == 5
        assert words[int(before.words[-1])].end < after.start < words[int(after.words[0])].start


def test_the_flat_start_takes_long_files_only_if_it_must():
    short, long = corpus(0.1), [Utterance(1000 + n, 20 + n, 1, ("1",)) for n in range(60)]
    assert utterances.for_flat_start(short + long[:10]) == short
    chosen = utterances.for_flat_start(short + long)
    assert chosen == short + long[: len(chosen) - len(short)]
    third = utterances.total_seconds(short + long) / 3
    assert utterances.total_seconds(chosen[:-1]) < third <= utterances.total_seconds(chosen)
    assert utterances.total_seconds(utterances.for_flat_start(corpus(20))) == 5 * 3600


def test_more_speech_gets_a_larger_network_and_fewer_epochs():
    chosen = [sizes.choose(corpus(hours), 40, sizes.Given(3)) for hours in (0.1, 1, 10, 100)]
    for less, more in itertools.pairwise(chosen):
        assert less.dim < more.dim
        assert len(less.strides) < len(more.strides)
        assert less.pdfs <= more.pdfs
        assert less.phone_order <= more.phone_order
        assert less.epochs >= more.epochs
    assert [each.may_stop_early for each in chosen] == [False, True, True, True]
    assert (chosen[1].pdfs, chosen[2].pdfs) == (82, 400)
    assert [sizes.choose(corpus(10), n, sizes.Given(3)).phone_order for n in (30, 3000)] == [4, 2]


@pytest.mark.parametrize("count", [2, 3, 10, 11])
def test_the_control_is_another_transcript_of_nearly_the_same_length(count):
    lengths = random.Random(count).sample(range(count), count)
    control = verdict.control_keys([Utterance(k, 1, n, (str(k),)) for k, n in enumerate(lengths)])
    assert [abs(lengths[key] - lengths[control[key]]) for key in range(count)] == [1] * count


def test_the_control_differs_where_a_list_repeats_its_transcripts():
    listed = [Utterance(key, 1, 3, (str(key // 30),)) for key in range(90)]
    control = verdict.control_keys(listed)
    assert all(listed[control[each.key]].words != each.words for each in listed)


@pytest.mark.parametrize(
    ("files", "characters", "enough"), [(10, 300, True), (3, 2000, True), (9, 400, False)]
)
def test_a_few_long_files_are_enough_to_judge_by(files, characters, enough):
    assert verdict.Score(characters, characters, 1, 1, files).is_conclusive() == enough


@pytest.mark.parametrize(
    ("cer", "chance", "learns"),
    [(95, 97, False), (100, 100, False), (130, 135, False), (70, 90, True), (5, 5, True)],
)
def test_learning_is_judged_against_chance(cer, chance, learns):
    scores = (verdict.Score(20 * rate, 2000, 1, 1, 50) for rate in (cer, chance))
    assert (verdict.complaint(*scores) is None) == learns


@pytest.mark.parametrize(("epochs", "flat_start", "main"), [(1, 1, 1), (8, 2, 6), (100, 10, 90)])
def test_the_flat_start_is_part_of_the_epochs(epochs, flat_start, main):
    chosen = sizes.choose(corpus(0.1), 40, sizes.Given(3, epochs))
    assert (chosen.flat_start_epochs, chosen.main_epochs) == (flat_start, main)


@pytest.mark.parametrize(
    ("errors", "weight"),
    [
        ([5] * 13, 1),
        ([90, 30, 90, 90, 50, 40, 50, 90, 90, 90, 90, 90, 90], 0.6),  # Not the lone dip.
        ([200, 180, 160, 140, 130, 120, 112, 108, 106, 104, 102, 100, 100], 1),  # Within noise.
        ([900, 800, 700, 600, 500, 400, 300, 250, 200, 150, 100, 100, 100], 1.7),
    ],
)
def test_a_weight_leaves_1_only_for_a_clear_gain(errors, weight):
    assert tuning.WEIGHTS[tuning.best_weight(errors)] == weight
