//! slop-sumcheck, from SP1: its prover for a batch of multilinears, and its verifier at any degree.

use std::sync::{LazyLock, Once};

use fuzzctl_sumcheck::{export, Field, Form, Limbs, Outcome, Polynomial, Protocol, Session, Shape, Stop, Transcript};
use fuzzctl_sumcheck::{CHECKS_FINAL, CHOSEN, FIAT_SHAMIR, SHARED_VERIFIER};
use serde::de::{value, IntoDeserializer};
use slop_algebra::extension::BinomialExtensionField;
use slop_algebra::{ExtensionField, PrimeField32, UnivariatePolynomial};
use slop_baby_bear::{baby_bear_poseidon2::BabyBearDegree4Duplex, BabyBear};
use slop_challenger::{CanObserve, CanSample, CanSampleBits, FieldChallenger, IopCtx};
use slop_koala_bear::{KoalaBear, KoalaBearDegree4Duplex};
use slop_multilinear::Mle;
use slop_sumcheck::{partially_verify_sumcheck_proof, reduce_sumcheck_to_evaluation, PartialSumcheckProof};

/// A prime field, and the sponge that SP1 pairs with it.
trait Base: PrimeField32 {
    type Sponge: FieldChallenger<Self>;
    fn sponge() -> Self::Sponge;
}

macro_rules! base {
    ($field:ty, $context:ty) => {
        impl Base for $field {
            type Sponge = <$context as IopCtx>::Challenger;

            fn sponge() -> Self::Sponge {
                static FRESH: LazyLock<<$field as Base>::Sponge> = LazyLock::new(<$context>::default_challenger);
                FRESH.clone()
            }
        }
    };
}

base!(BabyBear, BabyBearDegree4Duplex);
base!(KoalaBear, KoalaBearDegree4Duplex);

/// The sponge, or else the session's challenges, with a record of the limbs that were drawn.
struct Tap<F: Base> {
    own: Option<F::Sponge>,
    script: Vec<u64>,
    drawn: Vec<F>,
}

impl<F: Base> Tap<F> {
    fn new<EF: ExtensionField<F>>(session: &Session) -> Self {
        let own = session.own_transcript.then(|| {
            let mut sponge = F::sponge();
            sponge.observe(F::from_wrapped_u64(session.seed));
            sponge
        });
        let script = session.challenges().flat_map(|r| r.into_iter().take(EF::D)).collect();
        Self { own, script, drawn: Vec::new() }
    }
}

impl<F: Base> CanObserve<F> for Tap<F> {
    fn observe(&mut self, value: F) {
        self.own.iter_mut().for_each(|sponge| sponge.observe(value));
    }
}

impl<F: Base> CanSample<F> for Tap<F> {
    fn sample(&mut self) -> F {
        let scripted = F::from_wrapped_u64(self.script[self.drawn.len()]);
        let limb = self.own.as_mut().map_or(scripted, CanSample::sample);
        self.drawn.push(limb);
        limb
    }
}

impl<F: Base> CanSampleBits<usize> for Tap<F> {
    fn sample_bits(&mut self, _: usize) -> usize {
        unreachable!("sumcheck draws only field elements")
    }
}

impl<F: Base> FieldChallenger<F> for Tap<F> {}

fn read<F: Base, EF: ExtensionField<F>>(limbs: Limbs) -> EF {
    EF::from_base_fn(|i| F::from_wrapped_u64(limbs[i]))
}

fn write<F: Base, EF: ExtensionField<F>>(element: EF) -> Limbs {
    std::array::from_fn(|i| element.as_base_slice().get(i).map_or(0, F::as_canonical_u64))
}

/// `T` is the field of the tables: the prime field, as in SP1's first round, or the extension.
fn prove_tables<F: Base, T: ExtensionField<F>, EF: ExtensionField<F> + ExtensionField<T>>(
    session: &Session,
    polynomial: &Polynomial,
    result: &mut Transcript,
) -> Outcome {
    let tables = polynomial.multilinears.iter().map(|m| m.table().map(read::<F, T>).collect::<Vec<_>>());
    let with_sum = |table: Vec<T>| (EF::from(table.iter().copied().sum::<T>()), Mle::from(table));
    let (claims, tables): (Vec<EF>, Vec<_>) = tables.map(with_sum).unzip();
    let lambda = read::<F, EF>(polynomial.products[tables.len().saturating_sub(2)].coefficient);
    let mut tap = Tap::<F>::new::<EF>(session);
    let (proof, parts) = reduce_sumcheck_to_evaluation::<F, EF, _>(tables, &mut tap, claims, 1, lambda);

    for message in proof.univariate_polys {
        result.push_message(message.into_iter().map(write::<F, EF>));
    }
    let (point, value) = proof.point_and_eval;
    point.iter().rev().for_each(|&r| result.push_challenge(write::<F, EF>(r)));
    result.push_value(write::<F, EF>(value));
    result.push_value(write::<F, EF>(parts.iter().fold(EF::zero(), |sum, part| sum * lambda + part[0])));
    Ok(())
}

fn prove<F: Base, EF: ExtensionField<F>>(
    session: &Session,
    polynomial: &Polynomial,
    result: &mut Transcript,
) -> Outcome {
    // The library uses rayon throughout. On this thread alone, it survives a fork and runs faster.
    static POOL: Once = Once::new();
    POOL.call_once(|| drop(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()));
    match polynomial.multilinears.iter().all(|m| m.in_prime_field()) {
        true => prove_tables::<F, F, EF>(session, polynomial, result),
        false => prove_tables::<F, EF, EF>(session, polynomial, result),
    }
}

fn verify<F: Base, EF: ExtensionField<F>>(
    session: &Session,
    claim: Limbs,
    proof: &Transcript,
    result: &mut Transcript,
) -> Outcome {
    let limb = |x: u64| F::deserialize(x.into_deserializer()).map_err(|_: value::Error| Stop::Refused);
    let element =
        |e: Limbs| Ok(EF::from_base_slice(&e[..EF::D].iter().copied().map(limb).collect::<Result<Vec<F>, Stop>>()?));
    let message =
        |m: Vec<Limbs>| m.into_iter().map(element).collect::<Result<_, Stop>>().map(UnivariatePolynomial::new);
    let mut point: Vec<EF> = session.challenges().take(proof.messages().len()).map(read).collect();
    point.reverse();
    let proof = PartialSumcheckProof {
        univariate_polys: proof.messages().map(message).collect::<Result<_, _>>()?,
        claimed_sum: read(claim),
        point_and_eval: (point.into(), read(proof.final_value())),
    };
    let mut tap = Tap::<F>::new::<EF>(session);
    let verdict = partially_verify_sumcheck_proof(&proof, &mut tap, session.rounds, session.degree);
    // Once a proof is accepted, the caller goes on with the point that it carries.
    match verdict {
        Ok(()) => proof.point_and_eval.0.iter().rev().for_each(|&r| result.push_challenge(write::<F, EF>(r))),
        Err(_) => tap.drawn.chunks(EF::D).for_each(|r| result.push_challenge(write(EF::from_base_slice(r)))),
    }
    verdict.map_err(|_| Stop::Refused)
}

/// Calls a generic function in the session's field.
macro_rules! in_field {
    ($function:ident($session:ident $(, $argument:ident)*)) => {
        Some(|$session $(, $argument)*| {
            let function = match $session.field {
                Field::BabyBear => $function::<BabyBear, BabyBear>,
                Field::KoalaBear => $function::<KoalaBear, KoalaBear>,
                Field::BabyBear4 => $function::<BabyBear, BinomialExtensionField<BabyBear, 4>>,
                Field::KoalaBear4 => $function::<KoalaBear, BinomialExtensionField<KoalaBear, 4>>,
                _ => return Err(Stop::Unsupported),
            };
            function($session $(, $argument)*)
        })
    };
}

/// The prover documents that it needs a variable, and the verifier turns down a claim about none.
const SLOP: Protocol = Protocol {
    form: Form::Coefficients,
    traits: CHOSEN | FIAT_SHAMIR | CHECKS_FINAL,
    fields: &[Field::BabyBear, Field::KoalaBear, Field::BabyBear4, Field::KoalaBear4],
    variables: 1..=24,
    verify: in_field!(verify(session, claim, proof, result)),
    ..Protocol::DEFAULT
};

export![
    Protocol {
        name: "reduce_sumcheck_to_evaluation",
        shape: Shape::Batch,
        traits: SLOP.traits | SHARED_VERIFIER,
        prove: in_field!(prove(session, polynomial, result)),
        ..SLOP
    },
    Protocol { name: "partially_verify_sumcheck_proof", degrees: 0..=16, ..SLOP },
];
