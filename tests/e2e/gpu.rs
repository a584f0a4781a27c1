//! The way to a GPU, against a mock of NVIDIA's libraries that computes nothing; and the pack that checks a real one.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Ran, Scratch, command, items, json_file, leeway, number, own, python, skipped};
use crate::toy::{NAMES, labelled_set, picture};

/// Where pip puts CUDA 13's libraries, its headers and cuDNN.
const PIP: [&str; 3] = ["packages/nvidia/cu13/lib", "packages/nvidia/cu13/include", "packages/nvidia/cudnn/lib"];
const CONDA: [&str; 3] = ["prefix/lib", "prefix/targets/x86_64-linux/include", "prefix/lib"];

/// A machine whose loader sees only the driver.
struct Mock(Scratch);

impl Mock {
    fn new([libraries, headers, cudnn]: [&str; 3]) -> Option<Self> {
        if Path::new("/usr/local/cuda").exists() {
            return skipped("a machine with no toolkit of its own, which would come before the mock");
        }
        let scratch = Scratch::new();
        let compile = |arguments: &[&str]| assert!(Command::new("cc").args(arguments).status().unwrap().success());
        let object = scratch.path("mock.o");
        compile(&["-c", "-fPIC", "-o", &object, &own("tests/fixtures/mock_cuda.c")]);
        let toolkit = ["cudart", "nvrtc", "cublas", "cublasLt"].map(|name| (libraries, format!("lib{name}.so.13")));
        let others = [("driver", "libcuda.so.1".into()), (cudnn, "libcudnn.so.9".into())];
        for (folder, file) in toolkit.into_iter().chain(others) {
            let path = scratch.write(&format!("{folder}/{file}"), "");
            compile(&["-shared", &format!("-Wl,-soname,{file}"), "-o", &path, &object]);
        }
        scratch.write(&format!("{headers}/cuda_runtime_api.h"), "#define CUDART_VERSION  13000\n");
        let answer = format!("#!/bin/sh\necho {}; echo; echo {}", scratch.path("prefix"), scratch.path("packages"));
        std::fs::set_permissions(scratch.write("bin/python3", answer), PermissionsExt::from_mode(0o755)).unwrap();
        Some(Self(scratch))
    }

    fn command(&self) -> Command {
        let mut leeway = command();
        leeway.env_clear().env("LD_LIBRARY_PATH", self.0.path("driver")).env("PATH", self.0.path("bin"));
        leeway.env("HOME", self.0.path("home")).env("LEEWAY_CACHE", self.0.path("cache"));
        leeway
    }

    /// Detects with a toy network, which must find its patch.
    fn detect(&self, variables: &[(&str, &str)]) -> String {
        let model = labelled_set(&self.0, "toy.onnx", "", 0, &[NAMES]);
        let photo = picture(&self.0, "a.png", 204, 0);
        let ran = Ran::of(
            self.command()
                .args(["detect", &photo, "--model", &model, "--format", "json"])
                .envs(variables.iter().copied()),
        );
        assert!(ran.json()["device"] == "cpu" && !items(&ran.json()["detections"]).is_empty(), "{ran:?}");
        ran.err
    }
}

#[test]
fn what_a_machine_lacks_is_said_in_one_line() {
    let Some(mock) = Mock::new(PIP) else { return };
    let reason = |variables: &[(&str, &str)]| {
        let log = mock.detect(variables);
        log.lines().find_map(|line| line.split_once("runs on cpu: CUDA can't be used: ")).unwrap().1.to_owned()
    };
    assert_eq!(reason(&[("MOCK_DRIVER", "0")]), "no NVIDIA GPU was found");
    assert!(!std::fs::exists(mock.0.path("cache")).unwrap());
    let old = reason(&[("MOCK_DRIVER", "12060")]);
    assert!(old.contains("up to 12.6") && old.contains("--features cuda-12"), "{old}");
    assert!(reason(&[("MOCK_RUNTIME", "12040")]).contains("the system's CUDA 12 comes first"));
    mock.0.write(&format!("{}/cuda_runtime_api.h", PIP[1]), "#define CUDART_VERSION  12060\n");
    assert!(reason(&[]).starts_with("cuda_fp16.h of CUDA 13 is not in"));
    std::fs::remove_dir_all(mock.0.path(PIP[2])).unwrap();
    assert!(reason(&[]).starts_with("libcudnn.so.9 of CUDA 13 is not in"));
}

#[test]
fn it_starts_from_pip_or_conda_keeps_its_kernels_in_the_cache_and_takes_no_gpu_that_is_wrong() {
    for (layout, capability) in [(PIP, "9"), (CONDA, "7")] {
        let Some(mock) = Mock::new(layout) else { return };
        let log = mock.detect(&[("MOCK_CAPABILITY", capability)]);
        assert!(log.contains(&format!("preparing kernels for Mock GPU ({capability}.0) in {}", mock.0.path("cache"))));
        assert_eq!(log.matches("compiles for any GPU").count(), 6, "{log}");
        assert_eq!(log.contains("compiles for Ampere"), capability == "9");
        assert!(log.contains("passing over tract on CUDA in float16"), "{log}");
        assert!(log.contains("runs on cpu: CUDA can't be used: tract on CUDA in float32"), "{log}");
        let header = std::fs::read_to_string(mock.0.path("cache/gpu/include/cuda_fp16.h")).unwrap();
        assert!(header.contains(layout[1]) && !std::fs::exists(mock.0.path("home")).unwrap());
        assert!(!mock.detect(&[("MOCK_CAPABILITY", capability)]).contains("mock: compiles"));
    }
}

#[test]
fn each_dtype_gets_its_arithmetic_and_leaves_no_node_on_the_cpu() {
    let Some(mock) = Mock::new(PIP) else { return };
    let [tf32_products, fused_bias] = ["products in mode 3", "a product with its bias"];
    // cuDNN's modes are 0 for TF32, 1 for the tensor cores in float16, and 3 for neither.
    let [tf32_convolutions, half_convolutions] = ["convolutions in mode 0", "convolutions in mode 1"];
    for (model, dtype, expected) in [
        ("detr", "float32", &[][..]),
        ("detr", "tf32", &[tf32_products, tf32_convolutions]),
        ("detr", "float16", &[fused_bias, half_convolutions]),
        ("parts", "float16", &[fused_bias]),
    ] {
        let mut bench = mock.command();
        bench.args(["bench", "--json", "--seconds", "0", "--random-weights", "--device", "cuda"]);
        let ran = Ran::of(bench.args(["--model", model, "--dtype", dtype]));
        let mut seen = vec![tf32_products, tf32_convolutions, fused_bias, half_convolutions];
        seen.retain(|call| ran.err.contains(call));
        let log = Vec::from_iter(ran.err.lines().filter(|line| !line.starts_with("mock"))).join("\n");
        assert!(seen == expected && ran.code == 1 && log.contains("can't be trusted"), "{dtype}: {seen:?} {log}");
        assert_eq!(ran.lines()[0]["fallbacks"], json!([]), "{model} in {dtype}");
    }
}

#[test]
fn the_pack_runs_from_one_file_and_compares_risks() {
    let (Some(mut pack), Some(mut check), Some(mut without_gpu)) = (python(), python(), python()) else { return };
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "toy.onnx", "", 1, &[NAMES]);
    let [labels, images, profile, file] =
        ["data.yaml", "images", "profile.json", "pack.pyz"].map(|it| scratch.path(it));
    leeway(&["calibrate", "--model", &model, "--labels", &labels, "--out", &profile, "--no-output-cache"]).json();
    pack.args([&own("tools/gpu/pack.py"), "--binary", env!("CARGO_BIN_EXE_leeway"), "--preset", "0", "--out", &file]);
    let packed = Ran::of(pack.args(["--model", &model, "--profile", &profile, "--images", &images]));
    assert_eq!(packed.code, 0, "{packed:?}");

    let flags = [&file, "--models", "own", "--seconds", "0", "--folder", &scratch.path("there")];
    let ran = Ran::of(check.args(flags).args(["--device", "cpu"]));
    assert!(ran.code == 0 && ran.out.contains("says nothing of a GPU's speed"), "{ran:?}");
    let figures = json_file(&scratch.path("there/figures.json"));
    let half = &items(&figures["leeway"]).iter().find(|row| row["setting"] == "float16").unwrap()["agreement"];
    assert!(number(&half["boxes"]) >= 64.0 && number(&half["score"]) > 0.0 && number(&half["risk"]) < 0.1, "{half}");

    let ran = Ran::of(without_gpu.args(flags).env("CUDA_VISIBLE_DEVICES", ""));
    assert!(ran.code == 1 && ran.out.contains("FAILED Leeway, own, float16"), "{ran:?}");
}
