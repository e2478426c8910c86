//! The ways in which the interpreter's checks rewrite a program.

use anyhow::{Context, Result};
use spv2ir_ir::Module;
use spv2ir_passes::{Pass, Profile, Runner, link_stages, prepare, prepare_pipeline};

use crate::interpreter::SUBGROUP_SIZE;

/// With no optimization between them, so that each meets the module much as it was translated.
const LOWERINGS: &str = "lower-exits,lower-output-temporaries,lower-descriptors,lower-addresses,\
    lower-io,lower-system-values,lower-textures,lower-alu,lower-int64,lower-scalars";

pub struct Rewrite {
    pub name: String,
    how: How,
}

enum How {
    /// Their names, with commas between.
    Passes(String),
    Link,
    Prepare {
        profile: Box<Profile>,
        is_robust: bool,
    },
}

impl Rewrite {
    pub fn passes(names: &str) -> Self {
        Self { name: names.into(), how: How::Passes(names.into()) }
    }

    /// Those for one stage, or for stages that are linked.
    pub fn all(are_linked: bool) -> Vec<Self> {
        let mut all = match are_linked {
            true => vec![Self { name: "link".into(), how: How::Link }],
            false => vec![
                Self::passes("optimize"),
                Self { name: "lowerings".into(), ..Self::passes(LOWERINGS) },
            ],
        };
        for (suffix, is_robust) in [("", false), ("-robust", true)] {
            all.extend(Profile::SHIPPED.into_iter().filter_map(|name| {
                let mut profile = Box::new(Profile::named(name)?);
                profile.groups.subgroup_size = SUBGROUP_SIZE;
                if is_robust {
                    profile.robustness.check_everything();
                }
                Some(Self {
                    name: format!("{name}{suffix}"),
                    how: How::Prepare { profile, is_robust },
                })
            }));
        }
        all
    }

    /// Whether it defines what an access outside a buffer does.
    pub fn is_robust(&self) -> bool {
        matches!(self.how, How::Prepare { is_robust: true, .. })
    }

    pub fn apply(&self, program: &mut [Module]) -> Result<()> {
        match (&self.how, &mut *program) {
            (How::Passes(names), stages) => {
                for name in names.split(',') {
                    let pass =
                        Pass::named(name).with_context(|| format!("there is no pass {name}"))?;
                    stages.iter_mut().try_for_each(|it| Runner::new().run(it, pass).map(drop))?;
                }
            }
            (How::Link, stages) => link_stages(stages).map(drop)?,
            (How::Prepare { profile, .. }, [module]) => prepare(module, profile)?,
            (How::Prepare { profile, .. }, stages) => prepare_pipeline(stages, profile)?,
        }
        Ok(program.iter().try_for_each(Module::verify)?)
    }
}
