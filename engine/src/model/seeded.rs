//! Seeded random weights in the shapes of DETR-R50 and DINOv2-small, for a benchmark that downloads nothing.

use anyhow::Result;
use leeway_shared::gate::decode::detr::{LAYERS, LOGITS, QUERIES, WIDTH};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use super::detr_graph::{BACKBONE, BLOCKS};
use super::dinov2;
use super::graph::Weight;

/// The width of the transformer's feed-forward layers.
const HIDDEN: usize = 2048;

struct RandomWeights {
    random: Xoshiro256PlusPlus,
    weights: Vec<(String, Weight)>,
}

impl RandomWeights {
    fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), weights: Vec::new() }
    }

    fn into_file(self) -> Result<Vec<u8>> {
        let views = self.weights.iter().map(|(name, Weight { shape, values })| {
            Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values))?))
        });
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }

    fn uniform(&mut self, name: String, shape: &[usize], mean: f32, deviation: f32) {
        let reach = deviation * 3_f32.sqrt();
        let values = (0..shape.iter().product()).map(|_| mean + self.random.random_range(-reach..reach)).collect();
        self.weights.push((name, Weight { shape: shape.to_vec(), values }));
    }

    /// A weight that keeps its input's variance.
    fn kernel(&mut self, layer: &str, shape: &[usize]) {
        let inputs = shape[1..].iter().product::<usize>() as f32;
        self.uniform(format!("{layer}.weight"), shape, 0.0, inputs.sqrt().recip());
    }

    fn linear(&mut self, layer: &str, shape: &[usize]) {
        self.kernel(layer, shape);
        self.uniform(format!("{layer}.bias"), &shape[..1], 0.0, 0.1);
    }

    fn norm(&mut self, layer: &str, width: usize) {
        self.uniform(format!("{layer}.weight"), &[width], 1.0, 0.1);
        self.uniform(format!("{layer}.bias"), &[width], 0.0, 0.1);
    }

    fn conv_norm(&mut self, kernel: &str, norm: &str, [outputs, inputs, side]: [usize; 3]) {
        self.kernel(&format!("{BACKBONE}.{kernel}"), &[outputs, inputs, side, side]);
        self.norm(&format!("{BACKBONE}.{norm}"), outputs);
        self.uniform(format!("{BACKBONE}.{norm}.running_mean"), &[outputs], 0.0, 0.1);
        self.uniform(format!("{BACKBONE}.{norm}.running_var"), &[outputs], 1.0, 0.1);
    }

    fn backbone(&mut self) {
        let mut inputs = 64;
        self.conv_norm("conv1", "bn1", [inputs, 3, 7]);
        for (stage, blocks) in BLOCKS {
            let narrow = 32 << stage;
            let name = |block: usize, layer: &str| format!("layer{stage}.{block}.{layer}");
            self.conv_norm(&name(0, "downsample.0"), &name(0, "downsample.1"), [4 * narrow, inputs, 1]);
            for block in 0..blocks {
                for (n, shape) in (1..).zip([[narrow, inputs, 1], [narrow, narrow, 3], [4 * narrow, narrow, 1]]) {
                    self.conv_norm(&name(block, &format!("conv{n}")), &name(block, &format!("bn{n}")), shape);
                }
                inputs = 4 * narrow;
            }
        }
        self.linear("model.input_projection", &[WIDTH, inputs, 1, 1]);
    }

    fn transformer_layer(&mut self, layer: &str, attentions: &[&str]) {
        for block in attentions {
            for which in ["q", "k", "v", "out"] {
                self.linear(&format!("{layer}.{block}.{which}_proj"), &[WIDTH; 2]);
            }
            self.norm(&format!("{layer}.{block}_layer_norm"), WIDTH);
        }
        self.linear(&format!("{layer}.fc1"), &[HIDDEN, WIDTH]);
        self.linear(&format!("{layer}.fc2"), &[WIDTH, HIDDEN]);
        self.norm(&format!("{layer}.final_layer_norm"), WIDTH);
    }
}

/// DETR's, as a safetensors file.
pub fn detr(seed: u64) -> Result<Vec<u8>> {
    let mut random = RandomWeights::new(seed);
    random.backbone();
    for layer in 0..LAYERS {
        random.transformer_layer(&format!("model.encoder.layers.{layer}"), &["self_attn"]);
        random.transformer_layer(&format!("model.decoder.layers.{layer}"), &["self_attn", "encoder_attn"]);
    }
    random.uniform("model.query_position_embeddings.weight".into(), &[QUERIES, WIDTH], 0.0, 1.0);
    random.norm("model.decoder.layernorm", WIDTH);
    random.linear("class_labels_classifier", &[LOGITS, WIDTH]);
    for (layer, outputs) in [WIDTH, WIDTH, 4].into_iter().enumerate() {
        random.linear(&format!("bbox_predictor.layers.{layer}"), &[outputs, WIDTH]);
    }
    random.into_file()
}

/// DINOv2's, likewise.
pub fn dinov2(seed: u64) -> Result<Vec<u8>> {
    use self::dinov2::{LAYERS, PATCH, TRAINED_SIDE, WIDTH};
    let mut random = RandomWeights::new(seed);
    random.uniform("embeddings.cls_token".into(), &[1, 1, WIDTH], 0.0, 1.0);
    random.uniform("embeddings.position_embeddings".into(), &[1, 1 + TRAINED_SIDE.pow(2), WIDTH], 0.0, 0.1);
    random.linear("embeddings.patch_embeddings.projection", &[WIDTH, 3, PATCH, PATCH]);
    for layer in 0..LAYERS {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        for projection in ["attention.query", "attention.key", "attention.value", "output.dense"] {
            random.linear(&name(&format!("attention.{projection}")), &[WIDTH; 2]);
        }
        random.linear(&name("mlp.fc1"), &[4 * WIDTH, WIDTH]);
        random.linear(&name("mlp.fc2"), &[WIDTH, 4 * WIDTH]);
        for block in [1, 2] {
            random.norm(&name(&format!("norm{block}")), WIDTH);
            random.uniform(name(&format!("layer_scale{block}.lambda1")), &[WIDTH], 0.5, 0.1);
        }
    }
    random.norm("layernorm", WIDTH);
    random.into_file()
}
