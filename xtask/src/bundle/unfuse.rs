//! Rewrites a module's relaxed SIMD, which not every browser has, as plain SIMD.

use anyhow::{Result, ensure};
use walrus::ir::{
    BinaryOp, Binop, Instr, InstrSeq, LocalGet, LocalSet, TernOp, TernaryOp, UnaryOp, Unop, V128Bitselect, VisitorMut,
    dfs_pre_order_mut,
};
use walrus::{LocalId, Module, ValType};

/// Fails on a relaxed instruction that it has no plain form for.
pub fn unfuse(module: &mut Module) -> Result<()> {
    for (_, function) in module.funcs.iter_local_mut() {
        let (mut rewriter, start) =
            (Rewriter { spare: module.locals.add(ValType::V128), left: None }, function.entry_block());
        dfs_pre_order_mut(&mut rewriter, function, start);
        ensure!(rewriter.left.is_none(), "xtask/src/bundle/unfuse.rs lacks a plain form of {:?}", rewriter.left);
    }
    Ok(())
}

struct Rewriter {
    /// Holds the term while the factors are multiplied.
    spare: LocalId,
    left: Option<Instr>,
}

impl Rewriter {
    fn plain(&mut self, instruction: Instr) -> Vec<Instr> {
        let (local, binary) = (self.spare, |op: BinaryOp| Instr::from(Binop { op }));
        match instruction {
            Instr::TernOp(TernOp { op: TernaryOp::F32x4RelaxedMadd }) => {
                vec![
                    LocalSet { local }.into(),
                    binary(BinaryOp::F32x4Mul),
                    LocalGet { local }.into(),
                    binary(BinaryOp::F32x4Add),
                ]
            }
            Instr::TernOp(TernOp { op: TernaryOp::I32x4RelaxedLaneselect }) => vec![V128Bitselect {}.into()],
            Instr::Binop(Binop { op: BinaryOp::F32x4RelaxedMin }) => vec![binary(BinaryOp::F32x4Min)],
            Instr::Binop(Binop { op: BinaryOp::F32x4RelaxedMax }) => vec![binary(BinaryOp::F32x4Max)],
            Instr::Unop(Unop { op: UnaryOp::I32x4RelaxedTruncF32x4S }) => {
                vec![Unop { op: UnaryOp::I32x4TruncSatF32x4S }.into()]
            }
            Instr::Unop(Unop { op: UnaryOp::I32x4RelaxedTruncF32x4U }) => {
                vec![Unop { op: UnaryOp::I32x4TruncSatF32x4U }.into()]
            }
            other => {
                if format!("{other:?}").contains("Relaxed") {
                    self.left = Some(other.clone());
                }
                vec![other]
            }
        }
    }
}

impl VisitorMut for Rewriter {
    fn start_instr_seq_mut(&mut self, block: &mut InstrSeq) {
        for (instruction, place) in std::mem::take(&mut block.instrs) {
            block.instrs.extend(self.plain(instruction).into_iter().map(|plain| (plain, place)));
        }
    }
}
