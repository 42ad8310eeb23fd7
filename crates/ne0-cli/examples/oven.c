/* An oven as a simulator for `ne0 run --command`. docs/control.md has the protocol.
 *
 *     cc -O2 oven.c -o oven -lm && ne0 run --command ./oven --memory --steps 500000
 */
#include <math.h>
#include <stdio.h>

static unsigned long long state;

/* From 0 to 1. All randomness comes from the episode's seed. */
static double uniform(void) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)((state ^ state >> 29) * 0xbf58476d1ce4e5b9ULL >> 11) / 9007199254740992.0;
}

int main(void) {
    puts("observations error temperature");
    puts("action power 0 1");
    puts("minimise");
    puts("ready");
    fflush(stdout);

    while (scanf("%llu", &state) == 1) {
        const double goal = 120 + 80 * uniform(), mass = 25 + 15 * uniform();
        double temperature = goal - 30 * uniform(), element = 0, cost = 0, power, last = 0;
        for (int step = 0; step < 150; step++) {
            const double seen = temperature + 0.4 * uniform() - 0.2;
            printf("o %.3f %.3f\n", goal - seen, seen);
            fflush(stdout);
            if (scanf("%lf", &power) != 1) return 1;
            /* The door opens halfway. */
            const double loss = (step < 75 ? 1 : 1.3) * (temperature - 20);
            element += 0.2 * (power - element);
            temperature += (320 * element - loss) / mass;
            cost += fabs(goal - temperature) + 10 * fabs(power - last);
            last = power;
        }
        printf("r %.6f\n", cost / 150);
        fflush(stdout);
    }
}
