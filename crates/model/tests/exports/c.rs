use std::{fs, path::Path};

use model::{Format, Precision};

use crate::{
    PRECISIONS, cases, run,
    trial::{self, Trial},
};

const STRICT: &str = "-pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Werror";
pub(crate) const M0: &str = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0";
pub(crate) const M4F: &str =
    "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16";
const AVR: &str = "avr-gcc -mmcu=atmega1284p -Os";

/// Writes `driver.c`, which includes the headers, and `models.c`, which includes all the sources.
pub(crate) fn prepare(trials: &[Trial], shows_state: bool) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut driver =
        format!("#define SHOWS_STATE {}u\n{}", u8::from(shows_state), include_str!("driver.c"));
    let (mut models, mut calls) = (String::new(), String::new());
    for trial @ Trial { name, precision, .. } in trials {
        trial.write(folder.path(), Format::C, "c");
        trial.write(folder.path(), Format::Header, "h");
        let (upper, bytes) = (name.to_uppercase(), format!("{:?}", trial.row_bytes()));
        let [number, state] =
            [["double", "float"], ["float"; 2], ["int16_t"; 2]][*precision as usize];
        let (length, call) = match trial.steps() {
            false => ("0".into(), format!("{name}_predict(inputs, outputs)")),
            true => (format!("{upper}_STATE"), format!("{name}_step(state, inputs, outputs)")),
        };
        let call = if trial.has_class() { call } else { format!("({call}, -1)") };
        driver += &format!(
            "#include \"{name}.h\"\nstatic const ROM unsigned char rows_{name}[] = {{{}}};\n\
             static void drive_{name}(void) \
             DRIVE(rows_{name}, {number}, {upper}_INPUTS, {upper}_OUTPUTS, {state}, {length}, {call})\n",
            bytes.trim_matches(['[', ']'])
        );
        calls += &format!("drive_{name}();\n");
        models += &format!("#include \"{name}.h\"\n#include \"{name}.c\"\n");
    }
    driver += &format!("int main(void) {{\n{calls}finish();\nreturn 0;\n}}\n");
    fs::write(folder.path().join("driver.c"), driver).unwrap();
    fs::write(folder.path().join("models.c"), models).unwrap();
    folder
}

/// What the driver prints, with the models compiled by this command.
pub(crate) fn on_host(folder: &Path, compiler: &str) -> String {
    run(folder, &format!("{compiler} {STRICT} -c models.c"));
    run(folder, "cc -o driver driver.c models.o");
    run(folder, "./driver")
}

/// The same on an emulated board.
pub(crate) fn on_cortex_m(folder: &Path, compiler: &str, board: &str) -> String {
    let script = "SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } }";
    fs::write(folder.join("board.ld"), script).unwrap();
    let flags = "-std=c99 -Os -ffreestanding -nostdlib -T board.ld";
    run(folder, &format!("{compiler} {flags} driver.c models.c -lgcc"));
    let qemu = "timeout 100 qemu-system-arm -nographic -semihosting -nic none -kernel a.out";
    run(folder, &format!("{qemu} -machine {board}"))
}

#[test]
#[ignore = "needs a C and a C++ compiler"]
fn export_to_c_and_cpp_gives_the_same_bits_in_each_precision() {
    for trials in PRECISIONS.map(trial::all) {
        let folder = prepare(&trials, false);
        for compiler in ["cc -std=c99 -O1", "c++ -std=c++11 -x c++"] {
            trial::check_all(&trials, &on_host(folder.path(), compiler), 0.0);
        }
    }
}

#[test]
#[ignore = "needs a C compiler"]
#[cfg(target_arch = "x86_64")]
fn export_to_c_is_right_under_fast_math_and_x87() {
    for precision in PRECISIONS {
        // What steps may amplify a last bit, so it is tried on the usual rows alone.
        let mut trials = trial::all(precision);
        trials.iter_mut().filter(|it| it.steps()).for_each(Trial::keep_usual);
        // In `f32`, huge terms may cancel otherwise in another order.
        trials.iter_mut().filter(|_| precision == Precision::F32).for_each(Trial::drop_huge);
        let folder = prepare(&trials, false);
        let tolerance = if precision == Precision::I16 { 0.0 } else { 1e-3 };
        for compiler in ["cc -Ofast -march=native", "cc -O2 -mfpmath=387"] {
            trial::check_all(&trials, &on_host(folder.path(), compiler), tolerance);
        }
    }
}

#[test]
#[ignore = "needs a C compiler"]
fn export_to_c_keeps_names_as_text() {
    let trials = [Precision::F64, Precision::I16].into_iter().enumerate();
    let trials = Vec::from_iter(trials.map(|(at, it)| Trial::of(at, cases::all().remove(0), it)));
    let folder = prepare(&trials, false);
    let main = "#include <stdio.h>\n#include \"models.c\"\nint main(void) {\n\
        const char *names[] = M1_OUTPUT_NAMES;\n\
        printf(\"%s%s%d%d\", m0_input_names[1], names[0], M0_INPUT_KIND, M0_IS_KIND_A);\n}\n";
    fs::write(folder.path().join("main.c"), main).unwrap();
    run(folder.path(), &format!("cc -std=c99 {STRICT} main.c"));
    assert_eq!(run(folder.path(), "./a.out"), format!("{0}{0}30", cases::HOSTILE));
}

#[test]
#[ignore = "needs arm-none-eabi-gcc and qemu-system-arm"]
fn export_to_a_cortex_m_gives_the_same_bits() {
    for (compiler, board) in [(M0, "microbit"), (M4F, "mps2-an386")] {
        // A micro:bit has 256 kB of flash.
        for trials in PRECISIONS.map(trial::all).iter().flat_map(|all| all.chunks(40)) {
            let folder = prepare(trials, false);
            trial::check_all(trials, &on_cortex_m(folder.path(), compiler, board), 0.0);
        }
    }
}

fn on_avr(trials: &[Trial], tolerance: f64) {
    // `__flash` reaches the first 64 kB.
    for trials in trials.chunks(16) {
        let folder = prepare(trials, false);
        run(folder.path(), &format!("{AVR} -std=gnu99 driver.c models.c"));
        let printed = run(folder.path(), "timeout 100 simavr -m atmega1284p -f 16000000 a.out");
        trial::check_all(trials, &printed, tolerance);
    }
}

#[test]
#[ignore = "needs avr-gcc and simavr"]
fn export_to_an_avr_gives_the_same_bits_in_the_small_precisions() {
    on_avr(&trial::all(Precision::I16), 0.0);
    on_avr(&trial::all(Precision::F32), 0.0);
}

#[test]
#[ignore = "needs avr-gcc and simavr"]
fn export_to_an_avr_with_its_short_double_is_right_or_says_why_not() {
    let (mut trials, mut refused) = (Vec::new(), 0);
    for mut trial in trial::all(Precision::F64) {
        let source =
            String::from_utf8(trial.model.export(Precision::F64, Format::C, "m").unwrap()).unwrap();
        if !source.contains("\n#error \"This model") {
            trial.keep_usual();
            trial.width = 4;
            trials.push(trial);
        } else if refused == 0 {
            let folder = prepare(&[trial], false);
            fs::write(folder.path().join("fails"), format!("! {AVR} -c models.c")).unwrap();
            assert!(run(folder.path(), "sh fails").contains("need a double of 64 bits"));
            refused += 1;
        }
    }
    assert!(refused == 1 && trials.len() >= 16, "{}", trials.len());
    on_avr(&trials, 1e-3);
}
