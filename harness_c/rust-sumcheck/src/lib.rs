//! A safe view of `candidate_sumcheck.h`, which documents each name.
//!
//! An adapter lists its [`Protocol`]s in [`export!`]. Panics are caught and reported as crashes.

use std::ffi::{c_char, CString};
use std::ops::RangeInclusive;
use std::panic::{self, AssertUnwindSafe};
use std::slice;
use std::sync::Mutex;

const MAX_ROUNDS: usize = 32;

/// An element's coefficients, from x^0 up, in plain form. Those past the field's degree are 0.
pub type Limbs = [u64; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Field {
    F19,
    M31,
    BabyBear,
    KoalaBear,
    Goldilocks,
    BabyBear4,
    KoalaBear4,
    Goldilocks2,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    LowFirst,
    HighFirst,
}

#[derive(Clone, Copy)]
pub enum Form {
    Values,
    ValuesSkip0,
    ValuesSkip1,
    Coefficients,
    CoefficientsSkip0,
    CoefficientsSkip1,
    CoefficientsSkipTop,
    Infinity,
    InfinitySkip0,
    InfinitySkip1,
    InfinitySecond,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Multilinear,
    InnerProduct,
    EqProduct,
    Batch,
    Products,
    GkrProduct,
    GkrLayer,
}

pub const CHOSEN: u32 = 1;
pub const FIAT_SHAMIR: u32 = 2;
pub const BINDS_CLAIM: u32 = 4;
pub const BINDS_SHAPE: u32 = 8;
pub const PARTIAL: u32 = 16;
pub const CHECKS_FINAL: u32 = 32;
pub const LOWER_DEGREE: u32 = 64;
pub const SHARED_VERIFIER: u32 = 128;

pub enum Stop {
    /// The library returned an error.
    Refused = 1,
    /// The library's API cannot express the call.
    Unsupported,
}

pub type Outcome = Result<(), Stop>;
pub type Prover = fn(&Session, &Polynomial, &mut Transcript) -> Outcome;
/// Takes the claim and the proof.
pub type Verifier = fn(&Session, Limbs, &Transcript, &mut Transcript) -> Outcome;

pub struct Protocol {
    pub name: &'static str,
    pub shape: Shape,
    pub order: Order,
    pub form: Form,
    pub traits: u32,
    pub fields: &'static [Field],
    pub variables: RangeInclusive<u32>,
    pub degrees: RangeInclusive<u32>,
    pub prove: Option<Prover>,
    pub verify: Option<Verifier>,
}

impl Protocol {
    pub const DEFAULT: Self = Self {
        name: "",
        shape: Shape::Products,
        order: Order::LowFirst,
        form: Form::Values,
        traits: CHOSEN,
        fields: &[],
        variables: 0..=24,
        degrees: 1..=16,
        prove: None,
        verify: None,
    };
}

fn elements(limbs: &[u64], width: u32) -> impl ExactSizeIterator<Item = Limbs> + Clone + '_ {
    let padded = |e: &[u64]| std::array::from_fn(|i| e.get(i).copied().unwrap_or(0));
    limbs.chunks_exact(width as usize).map(padded)
}

#[repr(C)]
struct RawSession {
    field: Field,
    variables: u32,
    rounds: u32,
    degree: u32,
    own_transcript: u32,
    seed: u64,
    challenges: *const u64,
}

pub struct Session<'a> {
    pub field: Field,
    pub variables: usize,
    pub rounds: usize,
    pub degree: usize,
    pub own_transcript: bool,
    pub seed: u64,
    challenges: &'a [u64],
    width: u32,
}

impl Session<'_> {
    /// One for each round, and some to spare for a library that draws too many.
    pub fn challenges(&self) -> impl Iterator<Item = Limbs> + '_ {
        elements(self.challenges, self.width)
    }
}

#[repr(C)]
struct RawMultilinear {
    width: u32,
    table: *const u64,
    point: *const u64,
}

#[repr(C)]
pub struct Product {
    pub coefficient: Limbs,
    degree: u32,
    factors: [u32; 16],
}

impl Product {
    /// Indices of the polynomial's multilinears.
    pub fn factors(&self) -> impl Iterator<Item = usize> + '_ {
        self.factors[..self.degree as usize].iter().map(|&i| i as usize)
    }
}

#[repr(C)]
struct RawPolynomial {
    multilinear_count: u32,
    product_count: u32,
    multilinears: *const RawMultilinear,
    products: *const Product,
}

pub struct Multilinear<'a> {
    table: &'a [u64],
    table_width: u32,
    point: Option<&'a [u64]>,
    width: u32,
}

impl Multilinear<'_> {
    /// The values on {0,1}^n. Variable i is bit i of the index.
    pub fn table(&self) -> impl ExactSizeIterator<Item = Limbs> + '_ {
        elements(self.table, self.table_width)
    }

    pub fn in_prime_field(&self) -> bool {
        self.table_width == 1
    }

    /// The w of eq(w, x), by variable.
    pub fn point(&self) -> Option<impl Iterator<Item = Limbs> + '_> {
        self.point.map(|limbs| elements(limbs, self.width))
    }
}

pub struct Polynomial<'a> {
    pub multilinears: Vec<Multilinear<'a>>,
    pub products: &'a [Product],
}

#[repr(C)]
pub struct Transcript {
    width: u32,
    message_count: u32,
    challenge_count: u32,
    value_count: u32,
    lengths: [u32; MAX_ROUNDS],
    messages: [u64; MAX_ROUNDS * 20 * 4],
    challenges: [u64; MAX_ROUNDS * 4],
    values: [u64; 4 * 4],
    panic: [u8; 256],
}

fn append(limbs: &mut [u64], start: usize, count: &mut u32, width: u32, element: Limbs) {
    let width = width as usize;
    limbs[(start + *count as usize) * width..][..width].copy_from_slice(&element[..width]);
    *count += 1;
}

impl Transcript {
    fn start_of(&self, round: usize) -> usize {
        self.lengths[..round].iter().sum::<u32>() as usize
    }

    /// A limb may be at or above the modulus.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = Vec<Limbs>> + '_ {
        (0..self.message_count as usize).map(|round| {
            let rest = &self.messages[self.start_of(round) * self.width as usize..];
            elements(rest, self.width).take(self.lengths[round] as usize).collect()
        })
    }

    /// The polynomial's value at the challenges, for a verifier with [`CHECKS_FINAL`].
    pub fn final_value(&self) -> Limbs {
        elements(&self.values, self.width).next().unwrap_or_default()
    }

    pub fn push_message(&mut self, message: impl IntoIterator<Item = Limbs>) {
        let round = self.message_count as usize;
        let (start, mut length) = (self.start_of(round), 0);
        for element in message {
            append(&mut self.messages, start, &mut length, self.width, element);
        }
        self.lengths[round] = length;
        self.message_count += 1;
    }

    pub fn push_challenge(&mut self, challenge: Limbs) {
        append(&mut self.challenges, 0, &mut self.challenge_count, self.width, challenge);
    }

    /// Reports the claim that is left after the last round; up to four times.
    pub fn push_value(&mut self, value: Limbs) {
        append(&mut self.values, 0, &mut self.value_count, self.width, value);
    }
}

type RawProver = extern "C" fn(&RawProtocol, &RawSession, &RawPolynomial, &mut Transcript) -> u32;
type RawVerifier =
    extern "C" fn(&RawProtocol, &RawSession, *const u64, &Transcript, &mut Transcript) -> u32;

#[repr(C)]
struct RawProtocol {
    name: *const c_char,
    shape_order_form_traits_fields: [u32; 5],
    limits: [u32; 4],
    context: &'static Protocol,
    prove: Option<RawProver>,
    verify: Option<RawVerifier>,
}

#[repr(C)]
struct RawSumcheck(u32, *const RawProtocol);

#[repr(C)]
pub struct Table(u32, usize, usize, &'static RawSumcheck);

static PANIC: Mutex<String> = Mutex::new(String::new());

/// The engine's arrays outlive the call, and have the lengths that the header gives.
fn array<'a, T>(start: *const T, length: usize) -> &'a [T] {
    unsafe { slice::from_raw_parts(start, length) }
}

fn run(
    raw: &RawSession,
    result: &mut Transcript,
    party: impl FnOnce(&Session, &mut Transcript) -> Outcome,
) -> u32 {
    let session = Session {
        field: raw.field,
        variables: raw.variables as usize,
        rounds: raw.rounds as usize,
        degree: raw.degree as usize,
        own_transcript: raw.own_transcript != 0,
        seed: raw.seed,
        challenges: array(raw.challenges, MAX_ROUNDS * result.width as usize),
        width: result.width,
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| party(&session, result)));
    let outcome = outcome.unwrap_or_else(|_| {
        let text = PANIC.lock().map(|text| format!("{text}\0")).unwrap_or_default();
        result.panic.iter_mut().zip(text.bytes()).for_each(|(to, byte)| *to = byte);
        Err(Stop::Refused)
    });
    outcome.map_or_else(|stop| stop as u32, |()| 0)
}

extern "C" fn prove(
    protocol: &RawProtocol,
    session: &RawSession,
    raw: &RawPolynomial,
    result: &mut Transcript,
) -> u32 {
    let (n, width) = (session.variables as usize, result.width);
    let view = |m: &RawMultilinear| Multilinear {
        table: array(m.table, (m.width as usize) << n),
        table_width: m.width,
        point: (!m.point.is_null()).then(|| array(m.point, n * width as usize)),
        width,
    };
    let multilinears = array(raw.multilinears, raw.multilinear_count as usize);
    let polynomial = Polynomial {
        multilinears: multilinears.iter().map(view).collect(),
        products: array(raw.products, raw.product_count as usize),
    };
    run(session, result, |session, result| {
        protocol.context.prove.ok_or(Stop::Unsupported)?(session, &polynomial, result)
    })
}

extern "C" fn verify(
    protocol: &RawProtocol,
    session: &RawSession,
    claim: *const u64,
    proof: &Transcript,
    result: &mut Transcript,
) -> u32 {
    let claim = elements(array(claim, proof.width as usize), proof.width).next();
    run(session, result, |session, result| {
        let verifier = protocol.context.verify.ok_or(Stop::Unsupported)?;
        verifier(session, claim.unwrap_or_default(), proof, result)
    })
}

fn remember_panic(info: &panic::PanicHookInfo) {
    let text = info.to_string().replace('\n', " ");
    // Drop the registry's folder, which would crowd out the message and differs between machines.
    let text = match text.split_once("/registry/src/").and_then(|(_, rest)| rest.split_once('/')) {
        Some((_, rest)) => format!("panicked at {rest}"),
        None => text,
    };
    if let Ok(mut latest) = PANIC.lock() {
        *latest = text;
    }
}

#[doc(hidden)]
pub fn table(protocols: &'static [Protocol]) -> &'static Table {
    panic::set_hook(Box::new(remember_panic));
    let raw = |p: &'static Protocol| RawProtocol {
        name: CString::new(p.name).unwrap_or_default().into_raw(),
        shape_order_form_traits_fields: [
            p.shape as u32,
            p.order as u32,
            p.form as u32,
            p.traits,
            p.fields.iter().fold(0, |bits, &field| bits | 1 << field as u32),
        ],
        limits: [*p.variables.start(), *p.variables.end(), *p.degrees.start(), *p.degrees.end()],
        context: p,
        prove: p.prove.map(|_| prove as RawProver),
        verify: p.verify.map(|_| verify as RawVerifier),
    };
    let list = protocols.iter().map(raw).collect::<Vec<_>>().leak();
    let sumcheck = Box::leak(Box::new(RawSumcheck(list.len() as u32, list.as_ptr())));
    Box::leak(Box::new(Table(1, 0, 0, sumcheck)))
}

/// Exports a list of [`Protocol`]s as the candidate's table.
#[macro_export]
macro_rules! export {
    ($($protocols:tt)*) => {
        #[no_mangle]
        pub extern "C" fn fuzzctl_candidate() -> &'static $crate::Table {
            static PROTOCOLS: &[$crate::Protocol] = &[$($protocols)*];
            $crate::table(PROTOCOLS)
        }
    };
}
