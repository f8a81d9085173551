"""The package on Triton and Gluon kernels. scripts/test-python runs this."""

import subprocess
import sys
from pathlib import Path

import pandas
import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

import inflight

sys.path.insert(0, str(Path(__file__).parents[2] / "traces/triton"))
import triton_kernels  # noqa: E402


def halves(*shape, device="meta"):
    return torch.empty(shape, dtype=torch.float16, device=device)


def gluon_gemm(a, b, slots=3, slack=0):
    assert a.is_cuda and b.device.type == "cuda"
    (m, k), n = a.shape, b.shape[1]
    c = torch.empty((m, n), device="cuda")
    triton_kernels.tdm_gemm[m // 64, n // 64](a, b, c, m, n, k, 64, 64, 64, slots, slack)
    return c


def gemm(a, b, num_stages=2, BLOCK=64):
    (m, k), n = a.shape, b.shape[1]
    c = torch.empty((m, n), dtype=a.dtype, device=a.device)
    triton_kernels.gemm[(m // BLOCK * (n // BLOCK),)](a, b, c, m, n, k, BLOCK, BLOCK, 64,
                                                      num_stages=num_stages)


@triton.jit
def scatter(x, places, y):
    lanes = tl.arange(0, 128)
    tl.store(y + tl.load(places + tl.program_id(0)) * 128 + lanes,
             tl.load(x + tl.program_id(0) * 128 + lanes))


@triton.jit
def count_up(places):
    tl.store(places + tl.program_id(0), tl.program_id(0))


@triton.jit
def copy(x, y):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(y + at, tl.load(x + at))


def test_importing_it_imports_no_framework():
    code = "import inflight, sys; assert not {'triton', 'jax', 'torch', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("device", ["meta", "cpu"])
def test_a_wrapper_for_cuda_runs_unchanged(device):
    result = inflight.run(gluon_gemm, halves(128, 512, device=device),
                          halves(512, 192, device=device), chip="gfx1250")
    [report] = result.reports
    assert (result.verdict, report.kernel, report.workgroups) == ("clean", "tdm_gemm", 6)
    assert report.kernel_seconds > report.seconds > 0
    assert "tdm_gemm on gfx1250: clean" in str(result)
    assert "Timeline" in result._repr_html_()
    assert not torch.cuda.is_available()


def test_a_hazard_stands_at_its_python_line_and_can_be_saved(tmp_path):
    result = inflight.check(gluon_gemm, halves(64, 512), halves(512, 64), slack=1, chip="gfx1250")
    [cause] = result.reports[0].causes
    assert result.verdict == "hazard" and "tdm.async_wait" in cause.source[0].text
    assert result.reports[0].findings[0].origin.startswith("triton_kernels.py:")

    result.save(tmp_path / "bug")
    command = (tmp_path / "bug/commands.sh").read_text().split()
    again = subprocess.run([inflight.program.executable(), *command[1:]], cwd=tmp_path / "bug",
                           capture_output=True, text=True)
    assert (again.returncode, again.stdout) == (1, str(result))
    with pytest.raises(inflight.Error, match="not empty"):
        result.save(tmp_path / "bug")


@pytest.mark.parametrize("chip", ["gfx950", "h100"])
def test_integer_tensors_give_their_contents(chip):
    def launch(places):
        x = torch.empty(512, device="cuda")
        scatter[(len(places),)](x, torch.tensor(places).cuda(), torch.empty_like(x))

    assert inflight.check(launch, [2, 0, 1], chip=chip).verdict == "clean"
    assert inflight.check(launch, [2, 0, 2], chip=chip).verdict == "hazard"


def test_what_a_kernel_would_write_is_not_taken_for_known():
    def launch(reads):
        places = torch.zeros(4, dtype=torch.int32, device="cuda")
        count_up[(4,)](places)
        x = torch.empty(512, device="cuda")
        scatter[(places.max().item() if reads else 4,)](x, places + 0, torch.empty_like(x))

    text = str(inflight.check(launch, False, chip="h100"))
    assert "places comes from the output of count_up" in text
    with pytest.raises(inflight.Error, match="output of count_up"):
        inflight.check(launch, True, chip="h100")


@pytest.mark.parametrize("shift, verdict", [(0, "clean"), (128, "hazard"), (256, "clean")])
def test_views_of_one_storage_are_one_buffer(shift, verdict):
    x = torch.empty(512)
    assert inflight.check(lambda: copy[(2,)](x, x[shift:]), chip="h100").verdict == verdict


@pytest.mark.parametrize("chip", ["gfx950", "h100"])
def test_descriptors_registers_and_spills_come_from_the_call(chip):
    @triton.jit
    def double(source, target, rows):
        for row in range(0, rows, 64):
            target.store([row, 0], source.load([row, 0]) * 2)

    def launch(x):
        maps = [TensorDescriptor.from_tensor(one, [64, 64]) for one in (x, torch.empty_like(x))]
        double[(1,)](*maps, len(x))

    result = inflight.run(launch, halves(256, 64), chip=chip)
    assert result.verdict == "clean" and "--registers" not in str(result)


def test_autotuning_keeps_the_fastest_safe_configs():
    configs = [triton.Config({"SLOTS": slots, "SLACK": slack})
               for slots, slack in [(2, 0), (4, 1), (4, 0), (20, 0)]]

    def launch(pruning):
        tuned = triton.autotune(configs, [], prune_configs_by=pruning)(triton_kernels.tdm_gemm)
        tuned[1, 1](halves(64, 2048), halves(2048, 64), torch.empty(64, 64),
                    64, 64, 2048, 64, 64, 64)
        chosen.append(tuned.best_config)

    chosen = []
    unpruned = inflight.check(launch, None, chip="gfx1250")
    assert [report.verdict for report in unpruned.reports] == ["clean", "hazard", "clean"]
    pruned = inflight.check(launch, {"early_config_prune": inflight.best_configs(3)},
                            chip="gfx1250")
    assert [report.verdict for report in pruned.reports] == ["clean", "clean"]
    assert chosen[1] is configs[2]


def test_a_sweep_gives_a_table_and_a_page():
    answer = inflight.sweep(gemm, halves(256, 1024), halves(1024, 256), chip="h100",
                            num_stages=[1, 2, 3], BLOCK=[64, 128])
    table = pandas.DataFrame(answer.table)
    assert list(table.num_stages) == [1, 1, 2, 2, 3, 3] and set(table.verdict) == {"clean"}
    assert list(table.workgroups) == [16, 4] * 3
    assert answer.winner == table.kernel_seconds.idxmin()
    assert "Recommended: num_stages=" in str(answer) and "<svg" in answer.page()


@pytest.mark.parametrize("call, cause", [
    (lambda: inflight.check(lambda: None, chip="h100"), "launched no Triton"),
    (lambda: inflight.check(lambda: None, chip="h10"), "h100"),
    (lambda: inflight.check(3, chip="h100"), "not int"),
    (lambda: inflight.check(gemm, halves(64, 64), halves(64, 64), chip="h100", options=["--grd"]),
     "--grd"),
    (lambda: inflight.check(gluon_gemm, halves(64, 2048), halves(2048, 64), 20, chip="gfx1250"),
     "fit"),
    (lambda: inflight.sweep(gemm, chip="h100", num_stages=3), "lists of values"),
])
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(inflight.Error, match=cause):
        call()


def test_a_changed_triton_is_named(monkeypatch):
    monkeypatch.delattr(triton.compiler.CompiledKernel, "_init_handles")
    with pytest.raises(inflight.Error, match="tested with Triton 3.6"):
        inflight.check(gemm, halves(64, 64), halves(64, 64), chip="h100")
