"""However a run ends, its verdict reaches the user, and it replaces only what ascsim wrote."""

import json
import os
import resource
import shlex
import shutil
import signal
import subprocess

import pytest


class Endings:
    """Runs tests/programs/reports/endings.asc, which is compiled once."""

    def __init__(self, ascsim):
        self.ascsim = ascsim
        self.out = ascsim.folder / "ascsim-out"
        ascsim.write("k.asc", (ascsim.root / "tests/programs/reports/endings.asc").read_text())
        ascsim("cc", "-c", "k.asc", "-DMARK=7")
        ascsim("cc", "k.o", "-o", "k")

    def words(self, steps, *options):
        return ["run", "k.o", *options, "--", *shlex.split(steps)]

    def __call__(self, steps, *options, status=0):
        return self.ascsim(*self.words(steps, *options), status=status, timeout=120)

    def directly(self, steps, status=0):
        return self.ascsim.execute("./k", *shlex.split(steps), status=status, timeout=120)

    def start(self, steps, *options, **more):
        command = [self.ascsim.program, *self.words(steps, *options)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more
        return subprocess.Popen(command, cwd=self.ascsim.folder, env=self.ascsim.env, text=True, **pipes)

    def line(self, mark):
        return self.ascsim.line_of("k.asc", f"[{mark}]")

    def json(self, name="report.json"):
        return json.loads((self.out / name).read_text())

    def kinds(self):
        return [finding["kind"] for finding in self.json()["findings"]]

    def files(self):
        return sorted(os.listdir(self.out))


@pytest.fixture(scope="module")
def built(module_ascsim):
    return Endings(module_ascsim)


@pytest.fixture
def run(built):
    shutil.rmtree(built.out, ignore_errors=True)
    return built


def test_the_report_names_the_compiler_and_the_options(run):
    report = run("clean").report
    (unit,) = report["build"]
    version = subprocess.run(["g++", "--version"], capture_output=True, text=True, check=True).stdout
    assert (unit["source"], unit["compiler"]) == ("k.asc", shutil.which("g++"))
    assert version.startswith(unit["compiler_version"] + "\n")
    assert {"-DMARK=7", "--arch=dav-3510", "--cce-auto-sync=on"} <= set(unit["options"])
    assert report["outcome"] == {"exit_status": 0, "cause": "clean", "message": "no findings", "program_status": 0}


@pytest.mark.parametrize(
    ("steps", "status", "cause", "words"),
    [
        ("clean exit 7", 1, "failure", "exited with status 7"),
        ("clean _exit 3", 1, "failure", "exited with status 3"),
        ("clean quick_exit 2", 1, "failure", "exited with status 2"),
        ("clean abort", 1, "signal", "SIGABRT"),
        ("clean thread abort end join", 1, "signal", "SIGABRT"),
        (f"clean raise {signal.SIGKILL:d}", 1, "signal", "SIGKILL"),
        ("race exec", 1, "failure", "before it could report"),
        ("", 0, "no-launch", "launched no kernel"),
    ],
)
def test_a_run_that_proves_nothing_says_so_everywhere_and_fails_the_gate(run, steps, status, cause, words):
    run("clean", "--out", "good")
    result = run(steps, "--sarif", status=status)
    assert (result.report["outcome"]["exit_status"], result.report["outcome"]["cause"]) == (status, cause)
    (log,) = run.json("findings.sarif")["runs"]
    assert log["invocations"][0]["exitCode"] == status
    for text in [result.stderr, log["results"][0]["message"]["text"], (run.out / "report.html").read_text()]:
        assert words in text
    run.ascsim("diff", "good", "ascsim-out", "--fail-over", 100, status=1)
    run.ascsim("diff", "ascsim-out", "ascsim-out", "--fail-over", 100, status=1)


def test_an_abort_has_its_line_and_no_launch_fails_under_strict(run):
    result = run("clean abort", status=1)
    assert result.lines(result.findings[0])[0] == run.line("abort")
    run("", "--strict", status=3)


def test_a_test_of_the_host_calls_alone_gets_advice_but_still_fails_under_strict(run):
    assert [finding["severity"] for finding in run("read-back").findings] == ["advice"]
    run("read-back", "--strict", status=3)


def test_a_compile_error_replaces_the_earlier_report(run):
    run("clean", "--csv")
    run.ascsim.write("bad.cpp", "int main() {\n  return missing;\n}\n")
    result = run.ascsim("run", "bad.cpp", "--sarif", "-DN=1", status=2)
    assert (result.report["outcome"]["cause"], result.lines(result.findings[0])) == ("compile-error", [2])
    assert "-DN=1" in result.report["build"][0]["options"]
    assert run.files() == ["findings.sarif", "report.html", "report.json"]
    assert "did not compile" in run.ascsim("diff", *["ascsim-out"] * 2, "--fail-over", 0, status=1).stderr


@pytest.mark.parametrize("arguments", ["missing.asc", "k.o --fast", "k.o --trace all", "k.o --chip ."])
def test_bad_usage_leaves_no_earlier_report(run, arguments):
    run("clean")
    run.ascsim("run", *arguments.split(), status=2)
    assert run.files() == []


@pytest.mark.parametrize(
    "ending",
    ["_exit 0", "_Exit 0", "quick_exit 0", "thread exit 0 end join", "thread _exit 0 end join", "abort"]
    + ["host-overflow", "thread host-overflow end join"]
    + [f"raise {number:d}" for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGALRM, signal.SIGPIPE)],
)
def test_a_race_survives_any_ending(run, ending):
    for result in [run(f"race {ending}", status=3), run.directly(f"race {ending}", status=3)]:
        assert result.kinds[0] == "race" and "[race]" in result.stderr
        assert result.report["outcome"]["exit_status"] == 3


def test_a_program_run_directly_keeps_its_own_status(run):
    assert run.directly("clean _exit 7", status=7).report["outcome"]["exit_status"] == 7
    assert run.directly("clean abort", status=-signal.SIGABRT).report["outcome"]["program_signal"] == "SIGABRT"
    assert run.directly(f"clean raise {signal.SIGKILL:d}", status=-signal.SIGKILL).report is None
    assert run.files() == []


@pytest.mark.parametrize("around", ["%s", "thread %s end join", "fork %s end wait"])
@pytest.mark.parametrize(
    ("step", "kind", "mark"), [("kernel-exit", "crash", "exit"), ("spin", "limit", "spin"), ("overflow", "crash", None)]
)
def test_a_kernel_that_cannot_return_is_an_error_on_any_thread_or_process(run, around, step, kind, mark):
    result = run(around % step, "--max-idle-seconds", 1, status=3)
    assert result.kinds == [kind] and result.launches[0]["finished"] is False
    assert mark is None or result.lines(result.findings[0])[0] == run.line(mark)


def test_a_program_that_ends_under_another_threads_kernel_reports_it(run):
    result = run("thread endless end sleep 1000 exit 0", status=3)
    assert result.lines(result.findings[0])[0] == run.line("endless")


@pytest.mark.parametrize(
    ("steps", "kinds"), [("race pause", ["race", "failure"]), ("thread endless end join", ["limit"])]
)
def test_a_signal_to_the_command_reaches_the_program(run, steps, kinds):
    with run.start(steps) as command:
        command.stdout.readline()
        command.send_signal(signal.SIGHUP)
        assert command.wait(timeout=60) == 3
    assert run.kinds() == kinds and run.json()["outcome"]["program_signal"] == "SIGHUP"


@pytest.mark.parametrize(("steps", "status"), [("print race", 3), ("print clean", 0)])
def test_a_reader_that_goes_away_changes_no_verdict(run, steps, status):
    with run.start(steps, stderr=subprocess.STDOUT) as command:
        command.stdout.readline()
        command.stdout.close()
        assert command.wait(timeout=60) == status
    assert (run.json()["outcome"]["exit_status"], len(run.json()["launches"])) == (status, 1)


def test_an_endless_loop_gets_a_hint_with_its_line(run):
    with run.start("endless", "--max-idle-seconds", "1") as command:
        hint = command.stderr.readline()
        command.terminate()
        command.communicate(timeout=60)
    assert hint.startswith(f"k.asc:{run.line('endless')}: note: the launch has run for")


def test_forked_children_add_up_to_the_same_launches_in_one_process(run):
    alone = run("clean race race clean", "--csv", status=3)
    events = len(run.json("trace.json")["traceEvents"])
    forked = run("clean fork race _exit 0 end fork fork clean end race wait end fork end wait", status=3)
    assert forked.stderr.count("ascsim: Ascend") == 1
    assert forked.launches == alone.launches
    assert [(f["kind"], f["count"], f["launch"], f["locations"]) for f in forked.findings] == [
        (f["kind"], f["count"], f["launch"], f["locations"]) for f in alone.findings
    ]
    for key in ["kernels", "lines", "critical_path"]:
        assert forked.report[key] == alone.report[key]
    assert len(run.json("trace.json")["traceEvents"]) == events


@pytest.mark.parametrize(
    ("steps", "status", "kinds"),
    [
        ("race fork end fork _exit 1 end wait", 3, ["race"]),
        ("clean fork abort end wait", 0, []),
        ("fork sleep 300 race end", 3, ["race"]),
        ("fork clean abort end wait", 0, ["failure"]),
        (f"fork race raise {signal.SIGKILL:d} end wait", 3, ["limit"]),
        ("clean system './k race'", 3, ["limit"]),
    ],
    ids=["no-launch", "no-launch-crash", "not-awaited", "crash", "killed", "another-program"],
)
def test_a_child_is_heard_only_if_it_launched(run, steps, status, kinds):
    result = run(steps, status=status)
    assert result.kinds == kinds and all(finding["count"] == 1 for finding in result.findings)


def test_replays_never_report_and_a_childs_launch_leaves_no_site_judged(run):
    result = run("clean fork end", "--advise")
    assert result.stderr.count("ascsim: Ascend") == 1 and result.report["sync_sites"]
    result = run("clean fork clean end", "--advise")
    assert result.report["sync_sites"] == [] and "no advice" in result.stderr


def test_runs_that_share_a_folder_keep_their_own_status_and_leave_one_set(run):
    for _ in range(5):
        commands = [run.start("race", "--csv"), run.start("clean", "--sarif"), run.start("clean exit 3", "--vcd")]
        assert [(command.communicate(), command.returncode)[1] for command in commands] == [3, 0, 1]
        extra = {"error": "code_exe.csv", "clean": "findings.sarif", "failure": "trace.vcd"}
        assert set(extra.values()) & set(run.files()) == {extra[run.json()["outcome"]["cause"]]}


def test_a_file_that_does_not_fit_is_named_in_the_others_and_leaves_no_part(run):
    run("clean")
    limit = (run.out / "report.html").stat().st_size // 2
    with run.start("clean", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))) as command:
        assert "report.html: File too large" in command.communicate()[1]
    assert command.returncode == 3 and run.files() == ["report.json", "trace.json"]
    assert "report.html" in run.json()["outcome"]["message"]


@pytest.mark.parametrize("name", ["report.json", "report.html", "trace.json", "OpBasicInfo.csv"])
def test_a_users_file_with_the_name_of_a_report_is_never_replaced(run, name):
    mine = run.ascsim.write(f"ascsim-out/{name}", "{}")
    assert name in run("clean", "--csv", status=2).stderr
    if name.startswith(("trace", "Op")):
        run("clean", "--trace", "none")
    assert mine.read_text() == "{}"


def test_every_report_is_known_as_ascsims_own_afterwards(run):
    for arch in ["dav-2201", "dav-3510"]:
        for launches in ["1", "0"]:
            source = run.ascsim.root / "tests/programs/reports/scale.asc"
            run.ascsim("run", source, "--arch", arch, "--csv", "--vcd", "--sarif", "--", 1, 1, launches, status=None)
            assert len(run.files()) == 9
            run("clean", "--trace", "none")
            assert run.files() == ["report.html", "report.json"]


def test_a_smaller_sweep_removes_the_larger_ones_files_but_not_the_users(run):
    def sweep(steps, status=0):
        return run.ascsim("sweep", "--vary", f"step={steps}", "k.o", "--", "{step}", status=status)

    folder = run.ascsim.folder / "ascsim-sweep"
    sweep("clean,race,abort")
    run.ascsim.write("ascsim-sweep/variant-2/notes.txt", "mine")
    sweep("clean")
    assert sorted(os.listdir(folder)) == ["sweep.csv", "sweep.svg", "variant-1", "variant-2"]
    assert os.listdir(folder / "variant-2") == ["notes.txt"]
    run.ascsim.write("ascsim-sweep/sweep.csv", "mine")
    assert "sweep.csv" in sweep("clean", status=2).stderr


@pytest.mark.parametrize("options", ["-o other.cpp", "-c -o notes.txt", "-E -o other.cpp", "-c -MD -MF other.cpp"])
def test_cc_replaces_no_file_that_a_person_wrote(ascsim, options):
    files = [ascsim.write(name, "int main() {}\n") for name in ["main.cpp", "other.cpp", "notes.txt"]]
    assert "would overwrite" in ascsim("cc", "main.cpp", *options.split(), status=2).stderr
    assert all(file.read_text() == "int main() {}\n" for file in files)
