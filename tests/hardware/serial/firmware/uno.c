// An Arduino Uno under simavr, no faster than real time: `uno FIRMWARE.elf FD`, where FD is one end of a pty.
//
// Each line of standard input is a list of changes such as `D2=0@0 A1=3000@1000`: the input, its new level (in
// millivolts for an analogue one) and the microseconds from now. It stops at the end of its input.

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_time.h>

enum { HZ = 16000000, STEP_US = 500 };

struct change {
  avr_irq_t *input;
  int level;
};

static avr_cycle_count_t apply(avr_t *avr, avr_cycle_count_t when, void *argument) {
  struct change *change = argument;
  avr_raise_irq(change->input, change->level);
  free(change);
  return 0;
}

static void schedule(avr_t *avr, char *changes) {
  for (char *word = strtok(changes, " \n"); word; word = strtok(NULL, " \n")) {
    struct change *change = malloc(sizeof *change);
    char kind;
    int number, after_us;
    if (sscanf(word, "%c%d=%d@%d", &kind, &number, &change->level, &after_us) != 4) exit(2);
    change->input = kind == 'A' ? avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + number)
                                : avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(number < 8 ? 'D' : 'B'), number % 8);
    avr_cycle_timer_register_usec(avr, after_us + 1, apply, change);
  }
}

static void transmit(avr_irq_t *irq, uint32_t value, void *pty) {
  char letter = value;
  (void)!write(*(int *)pty, &letter, 1);
}

static long long now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int count, char **arguments) {
  static elf_firmware_t firmware;
  if (count != 3 || elf_read_firmware(arguments[1], &firmware)) return 2;
  int pty = atoi(arguments[2]);
  fcntl(pty, F_SETFL, O_NONBLOCK);
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);

  avr_t *avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  firmware.frequency = HZ;
  firmware.vcc = firmware.avcc = 5000;
  avr_load_firmware(avr, &firmware);
  uint32_t no_flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), transmit, &pty);
  avr_irq_t *receiver = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT);

  for (long long due = now_us();;) {
    char text[4096];
    ssize_t length = read(STDIN_FILENO, text, sizeof text - 1);
    if (length == 0) return 0;
    if (length > 0) {
      text[length] = 0;
      schedule(avr, text);
    }
    length = read(pty, text, 5);  // What 115200 baud carries in a step.
    for (ssize_t at = 0; at < length; at++) avr_raise_irq(receiver, (unsigned char)text[at]);

    for (avr_cycle_count_t end = avr->cycle + STEP_US * (HZ / 1000000); avr->cycle < end;)
      if (avr_run(avr) == cpu_Crashed) return 1;
    due += STEP_US;
    long long ahead = due - now_us();
    if (ahead > 0) usleep(ahead);
    else if (ahead < -10000) due = now_us();  // On a busy machine it falls behind, and must not then sprint.
  }
}
