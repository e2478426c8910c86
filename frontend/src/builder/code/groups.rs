//! Operations across a quad, a subgroup or a workgroup.

use rspirv::grammar::OperandKind;
use spirv::GroupOperation;
use spv2ir_ir::{Roles, Scope};

use crate::builder::prelude::*;
use crate::builder::state::open_constants::SettingRule;

handlers! {
    Functions {
        op in pairs::SubgroupOps::ALL => subgroup(op),
        GroupNonUniformQuadSwap => quad_swap(),
        GroupNonUniformBallotBitCount => ballot_count(),
        GroupNonUniformRotateKHR => rotate(),
        op in pairs::UnscopedGroupOps::ALL => direct(op),
        op in pairs::OlderBallots::ALL => direct(op),
        op in pairs::OlderVotes::ALL => direct(op),
        op in pairs::WorkgroupOps::ALL => either_group(op),
        op in pairs::SubgroupReductions::ALL => reduce(op, false),
        op in pairs::WorkgroupReductions::ALL => reduce(op, false),
        op in pairs::SubgroupBoolReductions::ALL => reduce(op, true),
        op in pairs::WorkgroupBoolReductions::ALL => reduce(op, true),
    }
}

fn scan_of(operation: GroupOperation) -> Option<Attr> {
    pairs::Scans::to_ir(operation).or(pairs::PartitionedScans::to_ir(operation)).map(Attr::Scan)
}

impl<'w> Builder<'w> {
    fn subgroup_scope(&mut self, id: Id) -> Result {
        match self.group_scope(id)? {
            Scope::Subgroup => Ok(()),
            scope => Err(self.fail_with_enum(OperandKind::Scope, scope.code())),
        }
    }

    fn subgroup(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        self.subgroup_scope(operands.id()?)?;
        self.direct(operands, op)
    }

    fn either_group(&mut self, operands: &mut Operands<'w>, in_workgroup: Op) -> Result {
        let op = match (self.group_scope(operands.id()?)?, in_workgroup) {
            (Scope::Workgroup, _) => in_workgroup,
            (_, Op::WorkgroupAll) => Op::SubgroupAll,
            (_, Op::WorkgroupAny) => Op::SubgroupAny,
            _ => Op::SubgroupBroadcast,
        };
        self.direct(operands, op)
    }

    fn quad_swap(&mut self, operands: &mut Operands<'w>) -> Result {
        self.subgroup_scope(operands.id()?)?;
        let (value, direction) = (self.value(operands.id()?)?, self.constant_u32(operands.id()?)?);
        self.define_op(Op::QuadSwap, &[value], &[Attr::Index(direction)])
    }

    fn rotate(&mut self, operands: &mut Operands<'w>) -> Result {
        self.subgroup_scope(operands.id()?)?;
        let value_and_delta = self.values::<2>(operands)?;
        self.define_clustered(Op::SubgroupRotate, &value_and_delta, &[], operands.optional())
    }

    /// Defines the result as an op within clusters, if the id of their size is given.
    fn define_clustered(
        &mut self,
        op: Op,
        values: &[Value],
        attrs: &[Attr],
        size: Option<Id>,
    ) -> Result {
        let fast_math =
            self.outcome.fast_math.filter(|_| op != Op::SubgroupRotate).map(Attr::FastMath);
        let all = |size: Option<u32>| -> Attrs {
            attrs.iter().copied().chain(size.map(Attr::Cluster)).chain(fast_math).collect()
        };
        let Some(size) = size else { return self.define_op(op, values, &all(None)) };
        self.require_of_setting(size, SettingRule::ClusterSize)?;
        self.write_with_setting(size, &[1, 2, 4, 8, 16, 32, 64, 128], &|builder, size| {
            builder.produce(op, values, &all(Some(size)), builder.result_type()?).map(Some)
        })
    }

    fn group_operation(&mut self, operands: &mut Operands<'w>) -> Result<GroupOperation> {
        let number = operands.literal()?;
        // The grammar does not say that AMD's extension brings the first three to shaders.
        let is_amd = self.declared.has_extension("SPV_AMD_shader_ballot");
        match GroupOperation::from_u32(number) {
            Some(operation) if is_amd && operation <= GroupOperation::ExclusiveScan => {
                Ok(operation)
            }
            known => self.enum_value(OperandKind::GroupOperation, number, |_| known),
        }
    }

    fn ballot_count(&mut self, operands: &mut Operands<'w>) -> Result {
        self.subgroup_scope(operands.id()?)?;
        let operation = self.group_operation(operands)?;
        ensure!(
            operation <= GroupOperation::ExclusiveScan,
            "the operation must be Reduce, InclusiveScan or ExclusiveScan"
        );
        self.direct_with(operands, Op::BallotCount, scan_of(operation).as_slice())
    }

    fn reduce(&mut self, operands: &mut Operands<'w>, alu: Op, on_bools: bool) -> Result {
        let op = if self.group_scope(operands.id()?)? == Scope::Subgroup {
            Op::SubgroupReduce
        } else {
            Op::WorkgroupReduce
        };
        let operation = self.group_operation(operands)?;
        let mut values = Values::from_slice(&[self.value(operands.id()?)?]);
        ensure!(
            self.type_of(values[0]).is_bool() == on_bools,
            "the value must {}be of bools",
            if on_bools { "" } else { "not " }
        );
        let mut attrs: Attrs = [Attr::Alu(alu)].into_iter().chain(scan_of(operation)).collect();
        let mut cluster = None;
        match operation {
            GroupOperation::Reduce
            | GroupOperation::InclusiveScan
            | GroupOperation::ExclusiveScan => {}
            GroupOperation::ClusteredReduce => cluster = Some(operands.id()?),
            _ => {
                values.push(self.value(operands.id()?)?);
                attrs.insert(0, Attr::Roles(Roles::PARTITION));
            }
        }
        self.define_clustered(op, &values, &attrs, cluster)
    }
}
