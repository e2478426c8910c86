//! Vulkan's "Location and Component Assignment".

use smallvec::SmallVec;

use crate::builder::rules::survey::prelude::*;

/// No device has so many locations, and overlaps beyond them are not looked for.
const LOCATIONS: u64 = 4096;
const WHOLE_LOCATION: u8 = 0b1111;
const INTERPOLATION: [Decoration; 5] = {
    use Decoration::*;
    [Flat, NoPerspective, Sample, Centroid, PerVertexKHR]
};

pub fn check(s: &Survey<'_>) {
    for decorated in s.all_decorations().iter().filter(|it| it.decoration == Decoration::Component)
    {
        check_component(s, decorated);
    }
    for entry in &s.entry_points {
        let mut taken = Taken::default();
        for variable in s.inputs_and_outputs(entry) {
            let has = |decoration| s.is_decorated(variable.id, decoration);
            if has_locations(entry.stage) && !has(Decoration::BuiltIn) {
                check_qualifiers(s, entry, variable);
            }
            if s.has_within(variable, Decoration::BuiltIn) {
                require!(
                    s,
                    variable,
                    !has(Decoration::Location) && !has(Decoration::Component),
                    ["Location-04915"],
                    "a built-in cannot have a Location or a Component"
                );
            } else if has_locations(entry.stage) {
                Assignment { s, entry, variable, taken: &mut taken }.check();
            }
        }
    }
}

/// spirv-val leaves out task and mesh shaders, whose older form passes blocks with no location.
fn has_locations(stage: Stage) -> bool {
    use Stage::*;
    matches!(stage, Vertex | TessControl | TessEval | Geometry | Fragment)
}

/// The decorations that only a fragment shader's locations have.
fn check_qualifiers(s: &Survey<'_>, entry: &EntryPoint<'_>, variable: &Inst<'_>) {
    let (is_fragment, has) = (entry.stage == Stage::Fragment, |it| s.is_decorated(variable.id, it));
    let is_color = is_fragment && variable.class() == Some(StorageClass::Output);
    require!(
        s,
        variable,
        is_color || !has(Decoration::Index),
        "only the output of a fragment shader can have an Index"
    );
    if has(Decoration::PerVertexKHR) {
        require!(
            s,
            variable,
            is_fragment,
            ["PerVertexKHR-06777"],
            "only a fragment shader has PerVertexKHR inputs"
        );
        require!(
            s,
            variable,
            s.def(s.data_type(variable)).is_array(),
            ["Input-06778"],
            "a PerVertexKHR input must be an array"
        );
    }
}

/// How many components of 32 bits a scalar, a vector or a device address takes.
fn width(s: &Survey<'_>, ty: &Inst<'_>) -> Option<u32> {
    let scalar = s.scalar_of(ty.id);
    let each =
        matches!(scalar.op, Spv::TypeInt | Spv::TypeFloat).then(|| scalar.arg(0).div_ceil(32));
    match ty.op {
        Spv::TypeInt | Spv::TypeFloat => each,
        Spv::TypeVector => Some(each?.saturating_mul(ty.arg(1))),
        _ => (ty.class() == Some(StorageClass::PhysicalStorageBuffer)).then_some(2),
    }
}

fn check_component(s: &Survey<'_>, decorated: &Decorated<'_>) {
    let (target, first) = (s.def(decorated.target), decorated.value());
    let mut ty = s.def(match decorated.member {
        Some(member) => target.arg(member as usize),
        None => s.data_type(target),
    });
    while ty.op == Spv::TypeArray && s.spend(1) {
        ty = s.def(ty.arg(0));
    }
    let Some(width) = width(s, ty).filter(|_| !ty.is_pointer_type()) else {
        require!(
            s,
            target,
            false,
            ["Component-10583"],
            "only a scalar, a vector or an array of them can have a Component"
        );
        return;
    };
    let is_wide = s.scalar_of(ty.id).arg(0) == 64;
    let (vuid, rule) = match is_wide {
        _ if first > 3 => ("Component-04920", "must be at most 3"),
        true if width > 4 => ("Component-07703", "cannot be on more than two 64-bit values"),
        true if first % 2 == 1 => ("Component-04923", "must be even for a 64-bit value"),
        _ if first.saturating_add(width) <= 4 => return,
        true => ("Component-04922", "makes a 64-bit vector pass the end of its location"),
        false => ("Component-04921", "makes a vector pass the end of its location"),
    };
    require!(s, target, false, [vuid], "Component {first} {rule}");
}

/// What an entry point has put in one location.
#[derive(Clone, Copy, Default)]
struct Location {
    components: u8,
    /// A bit for each of [`INTERPOLATION`].
    interpolation: u8,
}

/// Inputs and outputs each have two sets of locations. The second is for patches, or for the second
/// source of blending.
type Taken = SmallVec<[[[Location; 2]; 2]; 16]>;

/// What a variable or a member of a block is decorated with.
#[derive(Clone, Copy, Default)]
struct Place {
    location: Option<u32>,
    component: u32,
    is_second_set: bool,
    interpolation: u8,
}

impl Place {
    /// Adds the decorations that `find` gives.
    fn with(self, find: impl Fn(Decoration) -> Option<u32>) -> Self {
        let bit = |(bit, &decoration)| u8::from(find(decoration).is_some()) << bit;
        Self {
            location: find(Decoration::Location),
            component: find(Decoration::Component).unwrap_or(0),
            is_second_set: self.is_second_set
                || find(Decoration::Patch).is_some()
                || find(Decoration::Index) == Some(1),
            interpolation: self.interpolation
                | INTERPOLATION.iter().enumerate().map(bit).sum::<u8>(),
        }
    }
}

struct Assignment<'s, 'w> {
    s: &'s Survey<'w>,
    entry: &'s EntryPoint<'w>,
    variable: &'s Inst<'w>,
    taken: &'s mut Taken,
}

impl<'s, 'w> Assignment<'s, 'w> {
    fn is_output(&self) -> bool {
        self.variable.class() == Some(StorageClass::Output)
    }

    /// The variable's type, without its array over vertices.
    fn type_of_vertex(&self) -> &'s Inst<'w> {
        let (s, variable) = (self.s, self.variable);
        let is_arrayed = match (self.entry.stage, self.is_output()) {
            (Stage::TessControl, _) | (Stage::TessEval, false) => {
                !s.has_within(variable, Decoration::Patch)
            }
            (Stage::Geometry, false) => true,
            (Stage::Fragment, false) => s.has_within(variable, Decoration::PerVertexKHR),
            _ => false,
        };
        let ty = s.def(s.data_type(variable));
        if is_arrayed && ty.is_array() { s.def(ty.arg(0)) } else { ty }
    }

    fn check(mut self) {
        let (s, variable, ty) = (self.s, self.variable, self.type_of_vertex());
        let own = s.decorations(variable.id);
        s.spend(own.len());
        let find = |wanted| own.iter().find(|it| it.decoration == wanted).map(Decorated::value);
        let whole = Place::default().with(find);
        let is_nested = ty.is_array() && s.def(ty.arg(0)).is_array();
        require!(
            s,
            variable,
            !is_nested || find(Decoration::Component).is_none(),
            [if self.is_output() { "Execution-10585" } else { "Execution-10584" }],
            "an array of arrays cannot have a Component"
        );
        if whole.location.is_some() {
            self.assign(ty, whole);
        } else if !s.is_decorated(ty.id, Decoration::Block) {
            let vuid = if ty.op == Spv::TypeStruct { "Location-04917" } else { "Location-04916" };
            require!(s, variable, false, [vuid], "an input or output needs a Location");
        } else {
            for (member, &part) in (0..).zip(ty.args).take_while(|_| s.spend(1)) {
                let place =
                    whole.with(|it| s.member_decoration(ty.id, member, it).map(Decorated::value));
                require!(
                    s,
                    variable,
                    place.location.is_some(),
                    ["Location-04919"],
                    "member {member} needs a Location, as its block has none"
                );
                self.assign(s.def(part), place);
            }
        }
    }

    /// Gives each scalar and vector of a type its location, in order, and stops at a fault.
    fn assign(&mut self, ty: &'s Inst<'w>, place: Place) -> Option<()> {
        let (s, variable, mut next) = (self.s, self.variable, u64::from(place.location?));
        // A type, how many of it are left, and whether it has its locations to itself.
        let mut pending = SmallVec::<[_; 8]>::from_elem((ty, 1, false), 1);
        while let Some((ty, count, is_whole)) = pending.pop() {
            if next >= LOCATIONS || !s.spend(1 + s.parts_of(ty.id).len()) {
                break;
            }
            pending.extend((count > 1).then(|| (ty, count - 1, is_whole)));
            match (ty.op, width(s, ty)) {
                (_, Some(width)) => {
                    let end = place.component.saturating_add(width).min(8);
                    let bits = (place.component..end).fold(0, |bits, it| bits | 1 << it);
                    for half in [bits & WHOLE_LOCATION, bits >> 4].into_iter().filter(|&it| it != 0)
                    {
                        self.take(next, if is_whole { WHOLE_LOCATION } else { half }, place)?;
                        next += 1;
                    }
                }
                (Spv::TypeArray, _) => {
                    pending.push((s.def(ty.arg(0)), s.array_length(ty).unwrap_or(1), is_whole))
                }
                (Spv::TypeMatrix, _) => pending.push((s.def(ty.arg(0)), ty.arg(1).into(), true)),
                (Spv::TypeStruct, _) => {
                    let has_location = |it: &Decorated<'_>| it.decoration == Decoration::Location;
                    let mut decorations = s.decorations(ty.id).iter().take_while(|_| s.spend(1));
                    if decorations.any(has_location) {
                        require!(
                            s,
                            variable,
                            false,
                            ["Location-04918"],
                            "the members of a struct that has a Location cannot have their own"
                        );
                        return None;
                    }
                    pending.extend(ty.args.iter().rev().map(|&member| (s.def(member), 1, true)));
                }
                _ => {
                    require!(s, variable, false, "the type %{} cannot have a Location", ty.id);
                    return None;
                }
            }
        }
        Some(())
    }

    fn take(&mut self, number: u64, components: u8, place: Place) -> Option<()> {
        let (s, stage, is_output) = (self.s, self.entry.stage, self.is_output());
        if self.taken.len() <= number as usize {
            s.spend((number as usize - self.taken.len()) / 8);
            self.taken.resize(number as usize + 1, Default::default());
        }
        let location = &mut self.taken[number as usize][usize::from(is_output)]
            [usize::from(place.is_second_set)];
        let shared = location.components & components;
        let vuid = if is_output { "OpEntryPoint-08722" } else { "OpEntryPoint-08721" };
        require!(
            s,
            self.variable,
            shared == 0,
            [vuid],
            "component {} of location {number} is already taken",
            shared.trailing_zeros()
        );
        let is_alike = location.components == 0 || location.interpolation == place.interpolation;
        require!(
            s,
            self.variable,
            is_alike || shared != 0 || is_output || stage != Stage::Fragment,
            ["Input-10604"],
            "the inputs in location {number} must be interpolated alike"
        );
        *location = Location {
            components: location.components | components,
            interpolation: place.interpolation,
        };
        (shared == 0).then_some(())
    }
}
