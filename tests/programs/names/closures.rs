// Two instances of a generic function, and two closures. Each uses the same CPU time.
extern "C" {
    fn clock() -> i64;
}

macro_rules! burn {
    ($step:expr) => {
        let end = unsafe { clock() } + 40_000;
        while unsafe { clock() } < end {
            let mut spin = 0u64;
            while spin < 500_000 {
                spin += $step;
            }
        }
    };
}

fn work<T>(_: T) {
    burn!(1);
}

fn main() {
    work(1u8);
    work(1f64);
    let first = || {
        burn!(2);
    };
    let second = || {
        burn!(3);
    };
    first();
    second();
}
