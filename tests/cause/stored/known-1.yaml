# Causes of hazards that 'inflight --known' accepts. Each may also have a 'reason'.
version: 1
causes:
- kernel: tdm_gemm
  edit: count
  about: tensor
  access: tensor_load_to_lds
  source: tdm.async_wait(2 * (SLOTS - 1) + SLACK)
  places: 1
  reason: an example of a wait that is too loose
