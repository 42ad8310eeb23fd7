// Runs models on rows that it holds, on a host, a Cortex-M with semihosting, or an AVR.
#include <stdint.h>

#if defined __AVR__
#include <avr/io.h>
#define ROM __flash
static void put(char c) {
    UCSR0B = 1 << TXEN0;
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = c;
}
static void finish(void) { __asm__ volatile("cli\n sleep"); }

#elif defined __thumb__
#define ROM
static void semihost(int operation, const void *argument) {
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
static void put(char c) { semihost(3, &c); }
static void finish(void) { semihost(0x18, (void *)0x20026); }
int main(void);
static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 15u << 20;
#endif
    main();
}
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20004000, reset};

#else
#include <stdio.h>
#define ROM
static void put(char c) { putchar(c); }
static void finish(void) {}
#endif

static void show(const void *start, unsigned length) {
    for (const unsigned char *byte = (const unsigned char *)start; length--; byte++) {
        put("0123456789abcdef"[*byte >> 4]);
        put("0123456789abcdef"[*byte & 15]);
    }
}

#define DRIVE(rows, Number, INPUTS, OUTPUTS, State, STATE, call)                                  \
    {                                                                                             \
        Number inputs[INPUTS], outputs[OUTPUTS];                                                  \
        State state[STATE + 1];                                                                   \
        for (int i = 0; i <= STATE; i++) ((volatile State *)state)[i] = 0;                        \
        for (unsigned at = 0; at < sizeof rows;) {                                                \
            for (unsigned i = 0; i < sizeof inputs; i++) ((unsigned char *)inputs)[i] = rows[at++]; \
            const int32_t chosen = call;                                                          \
            put('<'), show(&chosen, 4), show(outputs, sizeof outputs);                            \
            show(state, SHOWS_STATE * STATE * sizeof *state), put('>'), put('\n');                \
        }                                                                                         \
    }
