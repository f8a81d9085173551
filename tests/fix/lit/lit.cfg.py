"""Runs the RUN lines that docs/ci.md gives to compiler tests, with LLVM's own tools."""

import os

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params

config.name = "inflight"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.test_exec_root = os.path.join(params["build"], "lit")
config.environment["PATH"] = os.pathsep.join([params["build"], params["llvm"]])
