//! The simulators' rules. Each episode draws its start, its disturbances and often the plant itself.

use std::f64::consts::{PI, TAU};

use ann_graph::TaskError;

use super::{Episode, Plant};

type Played = Result<(), TaskError>;

const fn plant(
    name: &'static str,
    play: fn(&mut Episode) -> Played,
    (inputs, horizon, threshold): (usize, u64, f64),
) -> Plant {
    Plant { name, inputs, horizon, threshold, memory: false, chooses: false, normalise: true, play }
}

pub(in crate::lab) const PLANTS: [Plant; 10] = [
    plant("pendulum", pendulum, (3, 200, -200.0)),
    plant("boat", boat, (3, 1000, -60.0)),
    Plant { memory: true, ..plant("tank", tank, (2, 150, -10.0)) },
    Plant { memory: true, ..plant("cruise", cruise, (2, 200, -100.0)) },
    Plant { memory: true, ..plant("servo", servo, (1, 100, -20.0)) },
    Plant { memory: true, ..plant("beam", beam, (2, 200, -20.0)) },
    Plant { memory: true, chooses: true, ..plant("points", points, (3, 60, 0.95)) },
    Plant { memory: true, ..plant("recall", recall, (2, 40, -0.1)) },
    Plant { chooses: true, ..plant("dice", dice, (20, 20, 0.1)) },
    plant("landing", landing, (2, 80, -30.0)),
];

/// A rod that its motor is too weak to lift has to be swung up and held.
fn pendulum(it: &mut Episode) -> Played {
    let (mut place, mut speed) = (PI * it.draw(), it.draw());
    while it.next().is_some() {
        let (sin, cos) = libm::sincos(place);
        let (torque, angle) = (2.0 * it.act([cos, sin, speed])?, (place + PI).rem_euclid(TAU) - PI);
        it.rewards.push(-(angle * angle + 0.1 * speed * speed + 0.001 * torque * torque));
        speed = (speed + 0.05 * (15.0 * sin + 3.0 * torque)).clamp(-8.0, 8.0);
        place += 0.05 * speed;
    }
    Ok(())
}

/// A heavy boat has to hold its place in a gusty current. It knows where it is in centimetres.
fn boat(it: &mut Episode) -> Played {
    let (mut place, mut speed, mut current) = (PI * it.draw(), it.draw(), 0.0);
    while it.next().is_some() {
        let thrust = it.act([100.0 * place, speed, current])?;
        current = 0.98 * current + 0.1 * it.draw();
        speed += 0.1 * (thrust + current - 0.1 * speed);
        place += 0.1 * speed;
        it.rewards.push(-(place.abs().min(3.0) / 3.0 + 0.1 * thrust * thrust));
    }
    Ok(())
}

/// A slow valve fills a tank whose outlet is opened or closed halfway. It takes integral action.
fn tank(it: &mut Episode) -> Played {
    let (goal, mut level) = (1.2 + 0.5 * it.draw(), 1.0 + 0.5 * it.draw());
    let (outlets, mut valve) = ([(); 2].map(|()| 0.4 + 0.2 * it.draw()), 0.0);
    while let Some(step) = it.next() {
        let seen = level + 0.01 * it.draw();
        let moved = 0.25 * (0.5 + 0.5 * it.act([goal - seen, seen])? - valve);
        valve += moved;
        level = (level + 0.1 * (valve - outlets[usize::from(step >= 75)] * level.sqrt())).max(0.0);
        it.rewards.push(-((goal - level).abs() + 2.0 * moved.abs()));
    }
    Ok(())
}

/// A lorry of unknown mass keeps its speed over hills. It is told the two speeds, and not the error.
fn cruise(it: &mut Episode) -> Played {
    let (goal, mass) = (75.0 + 20.0 * it.draw(), 1.0 + 0.4 * it.draw());
    let (mut speed, mut force, mut slope, mut last) = (goal + 8.0 * it.draw(), 0.0, 0.0, 0.0);
    while let Some(step) = it.next() {
        if step % 70 == 0 {
            slope = 0.4 * it.draw();
        }
        let noise = 0.1 * it.draw();
        let pedal = it.act([goal, speed + noise])?;
        speed += (1.5 * force - 5e-5 * speed * speed.abs()) / mass - slope;
        force += 0.3 * (pedal - force);
        it.rewards.push(-((goal - speed).abs() + 5.0 * (pedal - last).abs()));
        last = pedal;
    }
    Ok(())
}

/// A loaded arm with dry friction has an encoder and no tachometer.
fn servo(it: &mut Episode) -> Played {
    let (mut error, mut speed) = (1.5 * it.draw(), 0.0);
    let (inertia, load) = (1.0 + 0.4 * it.draw(), 0.3 * it.draw());
    while it.next().is_some() {
        let volts = it.act([(error * 200.0).round()])?;
        speed += 0.03 * (12.0 * (volts + load) - speed - libm::tanh(10.0 * speed)) / inertia;
        error -= 0.03 * speed;
        it.rewards.push(-(error.abs() + 0.05 * volts * volts));
    }
    Ok(())
}

/// A ball is to be kept in the middle of a beam, from two positions. It can fall off.
fn beam(it: &mut Episode) -> Played {
    let (mut place, mut speed, mut angle, mut spin) = (0.5 * it.draw(), 0.0, 0.1 * it.draw(), 0.0);
    while let Some(step) = it.next() {
        let noise = 0.002 * it.draw();
        let torque = it.act([place + noise, angle])?;
        spin += 0.05 * (4.0 * torque - 2.0 * spin + 0.5 * place);
        angle += 0.05 * spin;
        speed += 0.05 * 7.0 * libm::sin(angle);
        place += 0.05 * speed;
        if place.abs() > 1.0 {
            it.rewards.push(step as f64 - 200.0);
            break;
        }
        it.rewards.push(-(place.abs() + 0.05 * torque * torque));
    }
    Ok(())
}

/// Noisy pulses set a railway's points, and the last one counts when a train comes.
fn points(it: &mut Episode) -> Played {
    let mut side = 0.0;
    while let Some(step) = it.next() {
        let (is_set, is_due) = (step == 0 || (step % 20 < 12 && it.draw() > 0.85), step % 20 == 19);
        side = if is_set { it.draw().signum() } else { side };
        let seen = [side * f64::from(is_set) + 0.2 * it.draw(), f64::from(is_due), it.draw()];
        let is_right = it.act(seen)? == side;
        it.rewards.push(f64::from(is_due && is_right) / 3.0);
    }
    Ok(())
}

/// A level that was shown once has to be given back in the last ten steps.
fn recall(it: &mut Episode) -> Played {
    let (level, shown) = (0.7 * it.draw(), (5.0 + 5.0 * it.draw()) as u64);
    while let Some(step) = it.next() {
        let seen = [level * f64::from(step == shown), it.draw()];
        let error = it.act(seen)? - level;
        it.rewards.push(if step < 30 { 0.0 } else { -error.abs() / 10.0 });
    }
    Ok(())
}

/// Throw a die again or stop, to pass a rival's total without passing 13. Luck decides most games.
fn dice(it: &mut Episode) -> Played {
    let throw = |it: &mut Episode| (4.0 + 3.0 * it.draw()) as usize;
    let (shown, mut own) = (throw(it), throw(it) + throw(it));
    let flags =
        |own| std::array::from_fn::<_, 20, _>(|at| f64::from(at == own || at == 13 + shown));
    while own <= 13 && it.next().is_some() && it.act(flags(own))? > 0.0 {
        own += throw(it);
        it.rewards.push(-f64::from(own > 13));
    }
    let mut rival = shown;
    while rival < 10 {
        rival += throw(it);
    }
    if own <= 13 && it.next().is_some() {
        it.rewards.push(if rival > 13 { 1.0 } else { f64::from(own.cmp(&rival) as i8) });
    }
    Ok(())
}

/// A drone lands in gusts as soon as it can. To touch down faster than 0.6 is a failure.
fn landing(it: &mut Episode) -> Played {
    let (mut height, mut speed, mass) = (3.0 + it.draw(), 0.0, 1.0 + 0.15 * it.draw());
    while it.next().is_some() && height > 0.0 {
        let gust = 0.8 * (it.draw() + it.draw() + it.draw());
        speed += 0.1 * ((3.0 + 3.0 * it.act([height, speed])?) / mass - 3.0 + gust);
        height += 0.1 * speed;
        let cost = if it.rewards.len() == 79 { 1.0 + height } else { 1.0 };
        it.rewards.push(if height <= 0.0 && speed < -0.6 { f64::NAN } else { -cost });
    }
    Ok(())
}
