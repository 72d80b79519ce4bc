"""The command line: exit statuses, options, messages and the compile cache."""

import os
import subprocess

import pytest

RACY = """
__global__ __vector__ void kernel(GM_ADDR gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer((__gm__ float*)gm);
  LocalTensor<float> a(TPosition::VECCALC, 0, 64);
  DataCopy(a, x, 64);
  Abs(a, a, 64);
}
"""
RETURNS_ARGUMENT = """
#include <csignal>
#include <cstdlib>
int main(int, char** argv) { return *argv[1] == 'k' ? raise(SIGSEGV) : atoi(argv[1]); }
"""
PRINTS_VALUE = '#include <cstdio>\n#include "value.h"\nint main() { std::printf("%d", VALUE); }\n'


def test_help_names_every_command_and_option(ascsim):
    text = ascsim("--help").stdout
    for word in "run demo cc env --arch --soc --chip -D -I --cce-auto-sync --out --trace --no-check --strict".split():
        assert word in text
    assert "--jitter" in ascsim("run", "--help").stdout
    assert "--npu-arch" in ascsim("cc", "--help").stdout
    assert ascsim("--version").stdout.startswith("ascsim ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fly", "'fly' is not a command"),
        ("run", "needs a source"),
        ("run missing.asc", "missing.asc: no such file"),
        ("run .", "not a file"),
        ("run k.asc --fast", "--fast"),
        ("run k.asc --arch dav-1000", "dav-1000"),
        ("run k.asc --trace all", "none, pipe or vf"),
        ("run k.asc --max-cycles=-1", "whole number"),
        ("run k.asc -O9", "-O"),
        ("run k.asc --cce-auto-sync=maybe", "on or off"),
        ("run k.asc --soc Ascend1", "Ascend1"),
        ("run k.asc --soc Ascend910B1 --arch dav-3510", "is a dav-2201 chip"),
        ("run k.asc --chip missing.toml", "missing.toml"),
        ("run k.asc --out k.asc", "k.asc"),
        ("run k.asc --compiler no-such-c++", "no-such-c++"),
        ("demo nothing", "no demo 'nothing'"),
        ("cc -c k.asc -o ./k.asc", "would overwrite"),
        ("run k.asc --out k.asc/out", "cannot write in k.asc/out"),
    ],
)
def test_bad_usage_gives_one_line_and_status_2(ascsim, arguments, cause):
    ascsim.write("k.asc", "int main() {}")
    result = ascsim(*arguments.split(), status=2)
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_failing_program_gives_1_even_beside_an_old_report_of_errors(ascsim):
    ascsim.write_kernel("racy.asc", RACY)
    assert "race" in ascsim("run", "racy.asc", status=3).kinds
    ascsim.write("host.cpp", RETURNS_ARGUMENT)
    for argument in ["3", "2", "1", "kill"]:
        ascsim("run", "host.cpp", "--", argument, status=1)
    ascsim("run", "host.cpp", "--", "0")


def test_an_error_wins_over_the_programs_own_failure(ascsim):
    source = ascsim.write_kernel("k.asc", RACY)
    source.write_text(source.read_text().replace("return 0;", "return 7;"))
    ascsim("run", "k.asc", status=3)
    ascsim("run", "k.asc", "--no-check", status=1)


def test_the_command_line_wins_over_the_environment_and_soc_implies_arch(ascsim):
    ascsim.write("k.asc", 'int main() { printf("%d", __NPU_ARCH__); }')
    folder = 'it\'s "quoted" \\ 输出'
    result = ascsim("run", "k.asc", "--out", folder, env={"ASCSIM_OPTIONS": "--out other --soc Ascend910B3"})
    assert (result.stdout, result.report["soc"]) == ("2201", "Ascend910B3")
    assert not (ascsim.folder / "other").exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("int x = undeclared;", "undeclared"),
        ("AscendC::Frobnicate(gm); AscendC::Frobnicate(gm);", "ascsim has no AscendC::Frobnicate"),
        ("AscendC::Reg::Nothing<float> r;", "ascsim has no AscendC::Reg::Nothing"),
        ("AscendC::MmadParams p; Mmad(gm, gm, gm, p);", "Mmad"),
        ("LocalTensor<float> a; Add(a, a, gm, 8);", "Add"),
        ("LocalTensor<float> a; Duplicate(a, 1.0f, 8); kernel<<<1>>(gm);", "a launch takes the form"),
    ],
)
def test_a_compile_error_is_short_and_on_the_users_line(ascsim, statement, message):
    ascsim.write_kernel("k.asc", f"__global__ __vector__ void kernel(GM_ADDR gm) {{\n{statement}\n}}")
    first, quoted = ascsim("run", "k.asc", status=2).stderr.splitlines()
    assert first.startswith(f"k.asc:{ascsim.line_of('k.asc', statement)}: error: ")
    assert message in first
    assert quoted.endswith(statement)


def test_an_output_that_is_a_pipe_is_written_and_not_replaced(ascsim):
    ascsim.write("f.cpp", "void f() {}")
    pipe = ascsim.folder / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    ascsim("cc", "-c", "f.cpp", "-o", "pipe")
    assert os.read(reader, 4) == b"\x7fELF"
    os.close(reader)
    assert pipe.is_fifo()


def test_a_file_without_main_says_so(ascsim):
    ascsim.write("k.asc", "__global__ __vector__ void kernel() {}")
    assert "no main function" in ascsim("run", "k.asc", status=2).stderr


def test_the_cache_sees_an_edited_header_and_one_that_hides_it(ascsim):
    ascsim.write("main.cpp", PRINTS_VALUE)
    for name, value in [("last/value.h", 1), ("last/value.h", 2), ("first/value.h", 3), ("value.h", 4)]:
        ascsim.write(name, f"#define VALUE {value}\n")
        for _ in range(2):
            assert ascsim("run", "main.cpp", "-Ifirst", "-Ilast").stdout == str(value)


def test_an_unchanged_program_starts_no_compiler(ascsim):
    ascsim.write("k.asc", "int main() { return N; }")
    assert "g++" in ascsim("run", "k.asc", "-DN=0", "--verbose").stderr
    assert "g++" not in ascsim("run", "k.asc", "-DN=0", "--verbose").stderr
    ascsim("run", "k.asc", "-DN=1", status=1)


def test_runs_at_once_share_a_new_cache(ascsim):
    ascsim.write("main.cpp", PRINTS_VALUE)
    ascsim.write("value.h", "#define VALUE N\n")
    runs = [
        subprocess.Popen(
            [ascsim.program, "run", "main.cpp", f"-DN={i % 2}", "--out", f"out{i}"],
            cwd=ascsim.folder,
            env=ascsim.env | {"ASCSIM_CACHE_DIR": "new cache"},
            stdout=subprocess.PIPE,
        )
        for i in range(4)
    ]
    assert [(run.communicate()[0], run.returncode) for run in runs] == [(b"0", 0), (b"1", 0)] * 2


def test_a_source_as_windows_saves_it_keeps_its_lines(ascsim):
    name = '我的 "k" it\'s/核 $1.asc'
    source = ascsim.write_kernel(name, "// @GBK@ k<<<1>>>\n/* 注释 */" + RACY)
    text = source.read_bytes().replace(b"@GBK@", "搬运数据".encode("gbk")).replace(b"\n", b"\r\n")
    source.write_bytes(b"\xef\xbb\xbf" + text)
    race = ascsim("run", name, status=3).findings[0]
    assert race["locations"] == [
        {"file": name, "line": ascsim.line_of(name, "Abs(")},
        {"file": name, "line": ascsim.line_of(name, "DataCopy(")},
    ]
