#include <stdio.h>

#define DRIVE(name, length, call)                                                  \
    do {                                                                           \
        FILE *in = fopen(name ".in", "rb"), *out = fopen(name ".out", "wb");       \
        double row[4], record[64] = {0}, *outputs = record + 1;                    \
        float state[60] = {0};                                                     \
        while (fread(row, sizeof row, 1, in) == 1) {                               \
            record[0] = call;                                                      \
            for (int i = 0; i < length; i++) record[4 + i] = (double)state[i];     \
            fwrite(record, sizeof(double), 4 + length, out);                       \
        }                                                                          \
        fclose(in);                                                                \
        fclose(out);                                                               \
    } while (0)

