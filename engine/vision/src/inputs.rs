//! What each input of a user's network takes.

use anyhow::{Result, bail};
use tract_onnx::pb::ValueInfoProto;
use tract_onnx::pb::tensor_shape_proto::dimension::Value::DimValue;
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::prelude::{DatumType, Tensor};

use crate::error::NetworkError;
use crate::pixels::Planes;

/// The largest fixed batch. Each picture fills a whole one.
const MAX_BATCH: usize = 64;

pub(crate) struct Input {
    pub name: String,
    pub role: Role,
    /// Its first size; `None` if it has no dimension for the batch, as in torchvision.
    pub batch: Option<usize>,
    /// Its last two sizes, where they are fixed: rows, then columns.
    pub fixed: Option<[usize; 2]>,
    kind: DatumType,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The picture, in so many planes.
    Picture(usize),
    /// 1 where there is no padding.
    Mask,
    /// The size that the network scales its boxes to.
    TargetSize,
}

impl Input {
    pub fn of(input: &ValueInfoProto) -> Result<Self> {
        let name = input.name.clone();
        let Some(TensorType(tensor)) = input.r#type.as_ref().and_then(|kind| kind.value.as_ref()) else {
            bail!(NetworkError::InputIsNoTensor { name })
        };
        let sizes = tensor.shape.iter().flat_map(|shape| &shape.dim);
        let sizes: Vec<Option<usize>> = sizes
            .map(|size| if let Some(DimValue(size @ 1..)) = size.value { Some(size as usize) } else { None })
            .collect();
        let kind = tract_onnx::pb::tensor_proto::DataType::try_from(tensor.elem_type)?.try_into()?;
        let batch = sizes.first().map(|size| size.unwrap_or(1));
        let (role, batch) = match sizes[..] {
            _ if batch > Some(MAX_BATCH) => bail!(NetworkError::InputShape { name, sizes }),
            [_, planes @ (Some(1 | 3) | None), _, _] => (Role::Picture(planes.unwrap_or(3)), batch),
            [_, _, _] if name.contains("mask") => (Role::Mask, batch),
            [Some(3), _, _] => (Role::Picture(3), None),
            [_, Some(2) | None] if name.contains("size") => (Role::TargetSize, batch),
            _ => bail!(NetworkError::InputShape { name, sizes }),
        };
        let fixed = sizes.last_chunk().and_then(|&[rows, columns]| Some([rows?, columns?]));
        Ok(Self { name, role, batch, fixed, kind })
    }

    /// Its tensor for one picture, which is repeated to fill a fixed batch.
    pub fn tensor(&self, planes: &Planes, target_size: [u32; 2]) -> Result<Tensor> {
        let area = [planes.height, planes.width];
        let repeated = |shape: &[usize], values: &[f32]| match self.batch {
            Some(1) | None => Tensor::from_shape(&[self.batch.as_slice(), shape].concat(), values),
            Some(batch) => Tensor::from_shape(&[&[batch], shape].concat(), &values.repeat(batch)),
        };
        let tensor = match self.role {
            Role::Picture(count) => repeated(&[count, area[0], area[1]], &planes.values[..count * area[0] * area[1]]),
            Role::Mask => {
                let [rows, columns] = self.fixed.unwrap_or(area);
                repeated(&[rows, columns], &vec![1.0; rows * columns])
            }
            Role::TargetSize => repeated(&[2], &target_size.map(|side| side as f32)),
        }?;
        Ok(if self.kind == DatumType::F32 { tensor } else { tensor.cast_to_dt(self.kind)?.into_owned() })
    }
}
