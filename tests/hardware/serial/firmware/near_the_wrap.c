// Linked into the firmware, this starts micros() a second before it wraps, which otherwise takes 72 minutes.

extern volatile unsigned long timer0_overflow_count;

__attribute__((constructor)) static void near_the_wrap(void) { timer0_overflow_count = (1UL << 22) - 1000; }
