; RUN: llc -mtriple=amdgcn -mcpu=gfx1250 < %s | not inflight check - --config gfx1250 --all-kernels --assume | FileCheck %s
; CHECK: error: this wait is too loose{{.*}} [raw]
; CHECK: note: s_wait_asynccnt 0x0 mends it
; CHECK: note: ds_load_b32 reads lds
; CHECK: reads_the_younger on gfx1250: hazard

define i32 @reads_the_younger(ptr addrspace(1) %in, ptr addrspace(3) %a, ptr addrspace(3) %b) {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) %a, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) %b, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %value = load i32, ptr addrspace(3) %b
  ret i32 %value
}
