"""Deleting any one synchronisation site of a bundled kernel is caught, unless `advise` called it redundant."""

import re
import shutil

import pytest

SITE = re.compile(
    r"AscendC::PipeBarrier<\w+>\(\)|Reg::LocalMemBar<[^>]*>\(\)|\b(?:CrossCore)?(?:Set|Wait)Flag<[^>]*>\(\w+\)"
    r"|(?P<queue>\w+)\.(?:template )?(?P<call>EnQue|DeQue|FreeTensor)(?:<T>)?\((?P<tensor>\w*)\)"
)

# Between them, the inputs reach every site, with several tiles to a core.
KERNELS = {
    "broadcast/broadcast.asc": (
        ["--npu-arch=dav-2201", "--cce-auto-sync=off"],
        [
            f"--a {a} --b 3000x37 --dtype {dtype} --method {method} --cores 1"
            for a in ("3000x1", "1x37")
            for dtype in ("float", "int8")
            for method in ("copy", "auto")
        ]
        + ["--a 1 --b 300000 --dtype int8 --op sub --cores 1", "--a 300000 --b 1 --dtype float --op sub --cores 1"],
    ),
    "regbase/row_accumulate.asc": (["--npu-arch=dav-3510"], [f"--x 1500x64 --barrier {at}" for at in ("chunk", "row")]),
    "matmul/matmul_relu.h": (["--npu-arch=dav-2201", "--cce-auto-sync=off"], ["--m 384 --n 256 --k 192 --cores 1"]),
}


def line_of(site):
    return site.string.count("\n", 0, site.start()) + 1


def guarded(site):
    skipped = f"deleted == {line_of(site)}"
    # Without its DeQue, a kernel would go on with the tensor that it had put in the queue.
    last = f"last_enqueued[&{site['queue']}]"
    if site["call"] == "DeQue":
        return f"({skipped} ? LocalTensor<T>({last}) : {site[0]})"
    remember = f"{last} = {site['tensor']}.view(), " if site["call"] == "EnQue" else ""
    return f"({remember}{skipped} ? void() : void({site[0]}))"


def mutated(source):
    """One program for all deletions: the variable DELETE picks the line whose site is skipped."""
    head = 'int deleted = atoi(getenv("DELETE")); std::map<const void*, ascsim::api::LocalView> last_enqueued; '
    return re.sub(r"(?=using (AscendC::LocalTensor|namespace AscendC);)", head, SITE.sub(guarded, source))


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_deletion_is_caught_or_was_called_redundant(ascsim, kernel):
    options, inputs = KERNELS[kernel]
    shutil.copytree(ascsim.root / "kernels", ascsim.folder, dirs_exist_ok=True)
    source = (ascsim.folder / kernel).read_text()
    ascsim.write(kernel, mutated(source))
    ascsim("cc", kernel.split(".")[0] + ".asc", *options, "-include", "map", "-o", "program")

    def run(deleted, arguments, run_options):
        env = {"DELETE": str(deleted), "ASCSIM_OPTIONS": run_options + " --trace none"}
        return ascsim.execute("./program", *arguments.split(), env=env, status=None)

    verdicts = {}
    for arguments in inputs:
        advised = run(0, arguments, "--advise")
        assert advised.status == 0, advised.stderr
        for site in advised.report["sync_sites"]:
            verdicts.setdefault(site["locations"][0]["line"], set()).add(site["verdict"])

    lines = [line_of(site) for site in SITE.finditer(source)]
    # A flag between cores that is left set at the end is only a warning.
    strict = "--strict" if "CrossCore" in source else ""
    uncaught = [line for line in lines if not any(run(line, arguments, strict).status == 3 for arguments in inputs)]
    print(f"{kernel}: {len(lines)} sites, {len(lines) - len(uncaught)} caught")
    assert lines
    assert [line for line in uncaught if verdicts.get(line) != {"redundant"}] == []
