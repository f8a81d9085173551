; RUN: llc -mtriple=amdgcn -mcpu=gfx1250 < %s | inflight check - --config gfx1250 --all-kernels --assume | FileCheck %s
; CHECK: two_slots: clean
; CHECK: pipelined: clean

define i32 @two_slots(ptr addrspace(1) %in, ptr addrspace(3) %a) {
  %b = getelementptr i32, ptr addrspace(3) %a, i32 64
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) %a, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) %b, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %value = load i32, ptr addrspace(3) %a
  ret i32 %value
}

declare void @consume(i32)

define amdgpu_kernel void @pipelined(ptr addrspace(1) %in, ptr addrspace(3) %ring, i32 %n) {
entry:
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) %ring, i32 0, i32 0)
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %next
  %to = getelementptr i32, ptr addrspace(3) %ring, i32 %next
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %slot = getelementptr i32, ptr addrspace(3) %ring, i32 %i
  %value = load i32, ptr addrspace(3) %slot
  call void @consume(i32 %value)
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}
