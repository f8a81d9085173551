"""Usage: python triton_kernels.py OUTDIR [NAME...]"""
import triton
import triton.language as tl

from emit import emit


@triton.jit
def gemm(a, b, c, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, WS: tl.constexpr):
    """C = A @ B^T; a, b and c are tensor maps built on the host."""
    row, col = tl.program_id(0) * BM, tl.program_id(1) * BN
    acc = tl.zeros((BM, BN), tl.float32)
    for k in tl.range(0, K, BK, warp_specialize=WS):
        acc = tl.dot(a.load([row, k]), b.load([col, k]).T, acc)
    c.store([row, col], acc.to(tl.float16))


@triton.jit
def scaled_gemm(a, b, sa, sb, c, K):
    """MXFP8, 128x128x128 tiles. Scales arrive as one pre-shuffled 512-byte block per tile."""
    i, j = tl.program_id(0), tl.program_id(1)
    acc = tl.zeros((128, 128), tl.float32)
    for t in range(K // 128):
        x = a.load([i * 128, t * 128])
        y = b.load([j * 128, t * 128])
        sx = sa.load([0, i, t, 0, 0]).reshape(1, 1, 32, 4, 4).trans(0, 3, 2, 1, 4).reshape(128, 4)
        sy = sb.load([0, j, t, 0, 0]).reshape(1, 1, 32, 4, 4).trans(0, 3, 2, 1, 4).reshape(128, 4)
        acc = tl.dot_scaled(x, sx, "e4m3", y.T, sy, "e4m3", acc)
    c.store([i * 128, j * 128], acc.to(tl.float16))


@triton.jit
def attention(q_ptr, k_ptr, v_ptr, o_ptr, S, BQ: tl.constexpr, BS: tl.constexpr, D: tl.constexpr):
    """One head of attention forward; the tensor maps are built on the device."""
    qs = tl.make_tensor_descriptor(q_ptr, [S, D], [D, 1], [BQ, D])
    ks = tl.make_tensor_descriptor(k_ptr, [S, D], [D, 1], [BS, D])
    vs = tl.make_tensor_descriptor(v_ptr, [S, D], [D, 1], [BS, D])
    os = tl.make_tensor_descriptor(o_ptr, [S, D], [D, 1], [BQ, D])
    first = tl.program_id(0) * BQ
    q = qs.load([first, 0])
    peak = tl.full((BQ,), -1e30, tl.float32)
    total = tl.zeros((BQ,), tl.float32)
    out = tl.zeros((BQ, D), tl.float32)
    for s in range(0, S, BS):
        score = tl.dot(q, ks.load([s, 0]).T)
        top = tl.maximum(peak, tl.max(score, 1))
        weight = tl.exp2(score - top[:, None])
        decay = tl.exp2(peak - top)
        total = total * decay + tl.sum(weight, 1)
        out = tl.dot(weight.to(tl.float16), vs.load([s, 0]), out * decay[:, None])
        peak = top
    os.store([first, 0], (out / total[:, None]).to(tl.float16))


@triton.jit
def causal_attention(q, k, v, o, S, BQ: tl.constexpr, BS: tl.constexpr, D: tl.constexpr):
    """A block of queries sees the keys up to its own, so workgroups differ in length."""
    head, first = tl.program_id(1) * S * D, tl.program_id(0) * BQ
    rows, keys, lanes = first + tl.arange(0, BQ), tl.arange(0, BS), tl.arange(0, D)[None, :]
    queries = tl.load(q + head + rows[:, None] * D + lanes)
    peak = tl.full((BQ,), -1e30, tl.float32)
    total = tl.zeros((BQ,), tl.float32)
    out = tl.zeros((BQ, D), tl.float32)
    for s in range(0, first + BQ, BS):
        tile = head + (s + keys)[:, None] * D + lanes
        score = tl.dot(queries, tl.load(k + tile).T)
        score = tl.where(rows[:, None] >= (s + keys)[None, :], score, -1e30)
        top = tl.maximum(peak, tl.max(score, 1))
        weight = tl.exp2(score - top[:, None])
        decay = tl.exp2(peak - top)
        total = total * decay + tl.sum(weight, 1)
        out = tl.dot(weight.to(tl.float16), tl.load(v + tile), out * decay[:, None])
        peak = top
    tl.store(o + head + rows[:, None] * D + lanes, (out / total[:, None]).to(tl.float16))


def gemm_case(name, sm, bm, stages, ws=False, debug=False):
    types = dict(a=f"tensordesc<fp16[{bm},64]>", b="tensordesc<fp16[64,64]>",
                 c=f"tensordesc<fp16[{bm},64]>", K="i32")
    emit(name, gemm, sm, types, dict(BM=bm, BN=64, BK=64, WS=ws), debug,
         num_warps=4, num_stages=stages)


for n in (2, 3, 4):
    gemm_case(f"h100_gemm_s{n}", 90, 64, n, debug=n == 2)
    gemm_case(f"b200_gemm_s{n}", 100, 128, n, debug=n == 4)
gemm_case("b200_gemm_ws", 100, 128, 3, ws=True, debug=True)
FP8, SCALE = "tensordesc<fp8e4nv[128,128]>", "tensordesc<u8[1,1,1,2,256]>"
emit("b200_scaled_gemm", scaled_gemm, 100,
     dict(a=FP8, b=FP8, sa=SCALE, sb=SCALE, c="tensordesc<fp16[128,128]>", K="i32"), {},
     num_warps=4, num_stages=3)
emit("h100_attention", attention, 90,
     dict(q_ptr="*fp16", k_ptr="*fp16", v_ptr="*fp16", o_ptr="*fp16", S="i32"),
     dict(BQ=64, BS=64, D=64), num_warps=4, num_stages=2)
emit("h100_causal_attention", causal_attention, 90,
     dict(q="*fp16", k="*fp16", v="*fp16", o="*fp16", S="i32"),
     dict(BQ=64, BS=64, D=64), debug=True, num_warps=4, num_stages=2)
