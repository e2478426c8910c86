//! A state machine that can be entered at any state gives IR that grows as the machine does.

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::interp;
use spv2ir::ir::Module;
use spv2ir::passes::{lower_exits, optimize};

/// The number of states that a run goes through.
const STEPS: u64 = 300;

/// Each state hashes its number and counts a step. An even hash leads to the next state, and an odd
/// one to another. State 0 also has `extras` phis that it adds to the hash.
#[derive(Clone, Copy)]
struct Machine {
    states: u32,
    extras: u32,
}

impl Machine {
    fn successors(self, state: u32) -> [u32; 2] {
        [(state + 1) % self.states, (state + 2 + state * state % (self.states - 2)) % self.states]
    }

    /// The operands of a phi, from its value on entry and its value after each state.
    fn incoming(self, state: u32, first: &str, after: impl Fn(u32) -> String) -> String {
        let sources = (0..self.states).filter(|&from| self.successors(from).contains(&state));
        let later: String = sources.map(|from| format!(" {} %go{from}", after(from))).collect();
        format!("{first} %entry{later}")
    }

    fn state(self, n: u32) -> String {
        let mut phis = [
            format!(
                "%h{n} = OpPhi %u32 {}",
                self.incoming(n, "%k1", |from| format!("%hash{from}"))
            ),
            format!(
                "%c{n} = OpPhi %u64 {}",
                self.incoming(n, "%one", |from| format!("%count{from}"))
            ),
        ];
        phis.rotate_left(n as usize % 2);
        let (mut phis, mut sums, mut sum) = (phis.join("\n"), String::new(), format!("%h{n}"));
        for extra in (0..self.extras).filter(|_| n == 0) {
            let incoming = self.incoming(n, "%k1", |_| format!("%k{extra}"));
            phis += &format!("\n%x{extra} = OpPhi %u32 {incoming}");
            sums += &format!("%sum{extra} = OpIAdd %u32 {sum} %x{extra}\n");
            sum = format!("%sum{extra}");
        }
        let [even, odd] = self.successors(n);
        format!(
            "%s{n} = OpLabel
            {phis}
            {sums}
            %product{n} = OpIMul %u32 {sum} %k31
            %hash{n} = OpIAdd %u32 %product{n} %k{n}
            OpStore %cell %hash{n}
            %count{n} = OpIAdd %u64 %c{n} %one
            %done{n} = OpIEqual %bool %c{n} %steps
            OpBranchConditional %done{n} %end %go{n}
            %go{n} = OpLabel
            %bit{n} = OpBitwiseAnd %u32 %hash{n} %k1
            OpSwitch %bit{n} %s{even} 1 %s{odd}\n"
        )
    }

    fn translate(self) -> Module {
        let each = |line: &dyn Fn(u32) -> String| (0..self.states).map(line).collect::<String>();
        let text = format!(
            r#"OpCapability Addresses
            OpCapability Kernel
            OpCapability Int64
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %main "main"
            %void = OpTypeVoid
            %bool = OpTypeBool
            %u32 = OpTypeInt 32 0
            %u64 = OpTypeInt 64 0
            %pointer = OpTypePointer CrossWorkgroup %u32
            %signature = OpTypeFunction %void %pointer
            %one = OpConstant %u64 1
            %steps = OpConstant %u64 {STEPS}
            {}
            %main = OpFunction %void None %signature
            %cell = OpFunctionParameter %pointer
            %entry = OpLabel
            %start = OpLoad %u32 %cell
            OpSwitch %start %end {}
            {}
            %end = OpLabel
            OpReturn
            OpFunctionEnd"#,
            each(&|n| format!("%k{n} = OpConstant %u32 {n}\n")),
            each(&|n| format!("{n} %s{n} ")),
            each(&|n| self.state(n)),
        );
        let words = spv2ir::assemble(&text).unwrap().into_words();
        spv2ir::translate(&words, &spv2ir::Options::default().strict(true)).unwrap().module
    }

    fn expected_hash(self, mut state: u32) -> u32 {
        let (mut hash, mut extras) = (1u32, self.extras);
        for _ in 0..STEPS {
            let sum = hash.wrapping_add(if state == 0 { extras } else { 0 });
            hash = sum.wrapping_mul(31).wrapping_add(state);
            (state, extras) = (self.successors(state)[hash as usize % 2], (0..self.extras).sum());
        }
        hash
    }

    /// The number of operands after some passes, which must keep the result.
    fn operands_after(self, passes: fn(&mut Module)) -> usize {
        let mut module = self.translate();
        passes(&mut module);
        module.verify().unwrap();
        for start in [0, 1, self.states - 1] {
            let mut dispatch = Dispatch::default();
            dispatch.local = Some([1, 1, 1]);
            dispatch.buffers.push(Buffer::new(Place::Argument(0), start.to_le_bytes().to_vec()));
            interp::run(&module, &mut dispatch, &Default::default(), &mut std::io::sink()).unwrap();
            assert_eq!(dispatch.buffers[0].bytes, self.expected_hash(start).to_le_bytes());
        }
        module.insts().map(|inst| inst.operands().len()).sum()
    }
}

#[track_caller]
fn assert_linear(machine: fn(u32) -> Machine, passes: fn(&mut Module)) {
    let [small, large] = [100, 400].map(|states| machine(states).operands_after(passes));
    assert!(large < small * 9 / 2, "{small} operands became {large}");
}

#[test]
fn a_jump_carries_nothing_for_the_phis_of_other_entries() {
    let machine = |states| Machine { states, extras: 0 };
    assert_linear(machine, |_| {});
    assert_linear(machine, |module| optimize(module).unwrap());
    assert_linear(machine, |module| assert_eq!(lower_exits(module), Ok(true)));
}

#[test]
fn one_entry_with_many_phis_costs_the_others_nothing() {
    assert_linear(|states| Machine { states, extras: states }, |_| {});
}
