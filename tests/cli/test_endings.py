"""Ctrl-C, and a reader that leaves early."""

import os
import signal
import subprocess
import sys
import time

import pytest

from moodline.models.pipeline import Pipeline

MOODLINE = [sys.executable, "-m", "moodline"]
SIGNALS = pytest.mark.skipif(os.name == "nt", reason="Windows signals only a whole console.")


def test_with_nobody_reading_the_work_is_still_done(example, tmp_path):
    read, write = os.pipe()
    os.close(read)
    command = [*MOODLINE, "score", example, "-o", tmp_path / "scored.csv", "-m", "fast"]
    with os.fdopen(write) as closed:
        assert subprocess.run(command, stdout=closed, stderr=closed).returncode == 0
        version = subprocess.run([*MOODLINE, "--version"], stdout=closed, stderr=subprocess.PIPE)
    assert (version.returncode, version.stderr) == (0, b"")
    assert (tmp_path / "scored.csv").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyze", "posts.csv", "-o", "out"],
        ["score", "posts.csv", "-o", "out.csv"],
        ["explain", "I love it"],
        ["evaluate", "posts.csv"],
        ["label", "posts.csv", "-o", "out", "--status"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_ctrl_c_while_scoring_leaves_no_half_result(command, file, monkeypatch, arguments):
    source = file("text,label\nI love this,positive\nI hate this,negative\n")
    monkeypatch.chdir(source.parent)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pipeline, "predict", interrupt)
    assert command(*arguments, "-m", "fast")[:2] == (130, "")
    assert [file for file in source.parent.glob("[!.]*") if file.is_file()] == [source]
    assert list(source.parent.glob("[!.]*/[!.]*")) == []


def started(*arguments):
    return subprocess.Popen(
        [*MOODLINE, *arguments],
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


@SIGNALS
def test_ctrl_c_ends_the_review_page_with_its_status(example, tmp_path):
    with started("label", example, "-o", tmp_path, "-m", "fast", "--no-browser") as running:
        assert running.stdout.readline().startswith(b"Label at")
        running.send_signal(signal.SIGINT)
        out, notices = running.communicate()
    assert (running.returncode, out[:12]) == (0, b"Review: 0 of")
    assert b"Traceback" not in notices


@SIGNALS
def test_ctrl_c_ends_a_wait_for_standard_input():
    with started("inspect", "-") as running:
        running.stdin.write(b"More than a pipe holds\n" * 10_000)  # so it has begun to read
        running.stdin.flush()
        time.sleep(0.2)
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == 130
        assert running.stderr.read() == b""
