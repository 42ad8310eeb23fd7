//! Formulas as users write them.

use ann_graph::WeightMutation;
use gp_mutator::{Formula, ParseError};

fn formula(text: &str) -> Formula {
    text.parse().unwrap()
}

fn error(text: &str) -> ParseError {
    text.parse::<Formula>().unwrap_err()
}

#[test]
fn values_match_hand_calculations() {
    for (text, expected) in [
        ("WEIGHT + RAND * RAND", 3.0 - 0.125),
        ("WEIGHT - RAND - RAND", 2.75),
        ("WEIGHT / RAND / RAND", -24.0),
        ("WEIGHT * -(RAND - 1)", 1.5),
        ("- -2.5e-1 - -WEIGHT", 3.25),
        ("sqrt(-4) + ln(-exp(2))", 4.0),
        ("sin(PI / 6) + cos(PI) + tan(RAND * π / 2)", 0.5),
    ] {
        let mut draws = [0.5, -0.25].into_iter();
        let value = formula(text).mutate(3.0, &mut || draws.next().unwrap());
        assert!((value - expected).abs() < 1e-5, "{text} gave {value}");
    }
}

#[test]
fn a_result_that_is_not_finite_leaves_the_weight() {
    for text in ["1 / RAND", "RAND / RAND", "ln(RAND)", "exp(1000)", "1e30 * 1e30", "sin(1 / 0)"] {
        assert_eq!(formula(text).mutate(1.5, &mut || 0.0), 1.5, "{text}");
    }
}

#[test]
fn spellings_give_the_same_tree() {
    let plain = formula("WEIGHT / 0.481581 - (WEIGHT + RAND * -2)");
    for text in [
        "((WEIGHT ÷ 0.481581) − (WEIGHT + (RAND × −2)))",
        r"((WEIGHT \div 0.481581) - (WEIGHT + RAND ∗ -2))",
        "\u{feff} weight/.481581\r\n\t-(Weight+rand*-2.)\r\n",
    ] {
        assert_eq!(formula(text), plain, "{text}");
    }
    assert_eq!(plain.to_string(), "WEIGHT / 0.481581 - (WEIGHT + RAND * -2)");
    assert_eq!((plain.size(), plain.depth()), (9, 4));
}

#[test]
fn errors_point_at_the_place() {
    for (text, line, column, reason) in [
        ("", 1, 1, "expected WEIGHT"),
        ("WEIGHT +\n", 1, 9, "expected WEIGHT"),
        ("WEIGHT ÷ RND", 1, 10, "unknown name"),
        ("WEIGHT\r\n + 3,14", 2, 4, "like 0.25"),
        ("(WEIGHT + RAND", 1, 15, "or `)`"),
        ("WEIGHT) + 1", 1, 7, "closes nothing"),
        ("2 RAND", 1, 3, "expected `+`"),
        ("sin RAND", 1, 5, "expected `(`"),
        ("RAND * 1e39", 1, 8, "too large"),
    ] {
        let error = error(text);
        assert_eq!((error.line, error.column), (line, column), "{error}");
        assert!(error.to_string().contains(reason), "{error}");
    }
    assert!(error("WEIGHT + * RAND").to_string().ends_with("\n  WEIGHT + * RAND\n           ^"));
}

#[test]
fn huge_formulas_are_refused_near_their_start() {
    for (open, close) in [("(", ")"), ("sin(", ")"), ("-", ""), ("1+", ""), ("1*(", ")")] {
        let error = error(&format!("{}RAND{}", open.repeat(100_000), close.repeat(100_000)));
        assert!(error.to_string().starts_with("nested more than 200 deep"), "{error}");
        assert!(error.column < 1000 && error.to_string().len() < 300, "{error}");
    }
    let bushy = (0..14).fold("RAND".to_owned(), |half, _| format!("({half}+{half})"));
    assert!(error(&bushy).to_string().starts_with("more than 10000 nodes"));

    let deepest = formula(&format!("{}RAND{}", "sqrt(".repeat(199), ")".repeat(199)));
    assert_eq!(deepest.depth(), Formula::MAX_DEPTH);
    assert_eq!(formula(&deepest.to_string()).mutate(0.0, &mut || 1.0), 1.0);
}
