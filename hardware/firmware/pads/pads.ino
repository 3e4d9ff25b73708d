// The speedref pad board, for an Arduino Uno or Nano (ATmega328P). docs/serial.md has the wiring and the protocol.
//
// Interrupts stamp every edge, so that printing one slap never delays the stamp of the next.

#include <util/atomic.h>
#include <util/crc16.h>

#ifndef __AVR_ATmega328P__
#error "This sketch is for an Arduino Uno R3 or a classic Nano."
#endif

const uint8_t FIRST_BUTTON = 2;  // D0 and D1 are the serial line.
const uint8_t BUTTONS = 11;      // D2 to D12. D13 has the board's own LED on it.
const uint8_t PIEZOS = 6;        // A0 to A5.
const uint8_t INPUTS = BUTTONS + PIEZOS;

const uint16_t PIEZO_THRESHOLD = 200;       // Of 1023, so about 1 V. Raise it if a slap also sets off the next pad.
const uint32_t BUTTON_CALM_US = 20000;      // Longer than any bounce.
const uint32_t PIEZO_CALM_US = 60000;       // A disc rings for longer than a contact bounces.
const uint32_t HOST_GONE_US = 1000000;      // Four missed pings.
const uint32_t GREET_EVERY_US = 250000;

struct Input {
  volatile bool active;  // The level just now, bounces and all.
  volatile bool down;    // From the first edge until it has been calm again.
  volatile uint32_t pressedAt;
  volatile uint32_t changedAt;
  bool reported;  // Whether the host has been told that it is down.
};
Input inputs[INPUTS];

// The presses not yet reported, oldest first. No input is in it twice, so it cannot overflow.
const uint8_t QUEUE = 32;
volatile uint8_t queue[QUEUE];
volatile uint8_t queueIn = 0;
uint8_t queueOut = 0;

volatile uint8_t piezosInUse = 0;
bool hostPresent = false;
uint32_t pingedAt = 0;
uint32_t greetedAt = 0;

// Only to be called with interrupts off.
void sense(uint8_t index, bool active, uint32_t now) {
  Input &input = inputs[index];
  if (active == input.active) return;
  input.active = active;
  input.changedAt = now;
  if (active && !input.down) {
    input.down = true;
    input.pressedAt = now;
    queue[queueIn++ % QUEUE] = index;
  }
}

uint16_t closedButtons() {
  return ~(PIND >> FIRST_BUTTON | PINB << (8 - FIRST_BUTTON));
}

void senseButtons() {
  uint16_t closed = closedButtons();
  uint32_t now = micros();
  for (uint8_t index = 0; index < BUTTONS; index++, closed >>= 1) sense(index, closed & 1, now);
}

ISR(PCINT0_vect) { senseButtons(); }
ISR(PCINT2_vect) { senseButtons(); }

// Each reading takes 52 us, and starts the next piezo's.
ISR(ADC_vect) {
  uint8_t piezo = ADMUX & 7;
  sense(BUTTONS + piezo, bitRead(piezosInUse, piezo) && ADC >= PIEZO_THRESHOLD, micros());
  for (uint8_t tried = 0; tried < PIEZOS; tried++) {
    if (++piezo == PIEZOS) piezo = 0;
    if (bitRead(piezosInUse, piezo) || inputs[BUTTONS + piezo].active) break;
  }
  ADMUX = _BV(REFS0) | piezo;
  ADCSRA |= _BV(ADSC);
}

uint16_t checksum(const char *body) {
  uint16_t crc = 0;
  while (*body) crc = _crc_xmodem_update(crc, *body++);
  return crc;
}

void send(const char *body) {
  char line[56];
  snprintf(line, sizeof line, "$%s*%04X\n", body, checksum(body));
  Serial.print(line);
}

void sendEdge(const char *way, uint8_t index, uint32_t at) {
  bool piezo = index >= BUTTONS;
  char body[32];
  snprintf(body, sizeof body, "%s %c%d %lu", way, piezo ? 'A' : 'D', piezo ? index - BUTTONS : index + FIRST_BUTTON, at);
  send(body);
}

void reportPresses() {
  while (queueOut != queueIn) {
    uint8_t index = queue[queueOut++ % QUEUE];
    inputs[index].reported = true;
    sendEdge("DOWN", index, inputs[index].pressedAt);
  }
}

void reportReleases() {
  for (uint8_t index = 0; index < INPUTS; index++) {
    Input &input = inputs[index];
    if (!input.reported) continue;
    uint32_t changedAt = 0;
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
      changedAt = input.changedAt;
      bool calm = micros() - changedAt >= (index < BUTTONS ? BUTTON_CALM_US : PIEZO_CALM_US);
      if (calm && !input.active) input.down = input.reported = false;
    }
    if (!input.reported) sendEdge("UP", index, changedAt);
  }
}

// `line` is what came between the dollar sign and the newline.
void answer(char *line, uint32_t now) {
  char *star = strchr(line, '*');
  if (!star) return;
  *star = 0;
  unsigned number, piezos;
  if (strtoul(star + 1, NULL, 16) != checksum(line) || sscanf(line, "PING %u %u", &number, &piezos) != 2) return;
  piezosInUse = piezos;
  hostPresent = true;
  pingedAt = now;
  uint32_t down = 0;
  for (uint8_t index = 0; index < INPUTS; index++) bitWrite(down, index, inputs[index].reported);
  char body[40];
  snprintf(body, sizeof body, "PONG %u %lu %lu", number, now, down);
  send(body);
}

void listen() {
  static char line[32];
  static uint8_t length = 0;
  if (!Serial.available()) return;
  char letter = Serial.read();
  if (letter == '\n') {
    line[length] = 0;
    answer(line, micros());
  }
  if (letter == '\n' || letter == '$') length = 0;
  else if (length < sizeof line - 1) line[length++] = letter;
}

void greet() {
  greetedAt = micros();
  send("SPEEDREF 1");
}

void setup() {
  Serial.begin(115200);
  for (uint8_t index = 0; index < BUTTONS; index++) pinMode(FIRST_BUTTON + index, INPUT_PULLUP);
  delay(5);  // For the pull-ups to charge a long cable.
  uint16_t closed = closedButtons();
  for (uint8_t index = 0; index < BUTTONS; index++) {
    Input &input = inputs[index];
    input.active = input.down = input.reported = bitRead(closed, index);  // Down from the start is no press.
  }
  PCMSK2 = 0xFC;  // D2 to D7.
  PCMSK0 = 0x1F;  // D8 to D12.
  PCICR = _BV(PCIE0) | _BV(PCIE2);
  ADMUX = _BV(REFS0);
  ADCSRA = _BV(ADEN) | _BV(ADIE) | _BV(ADSC) | _BV(ADPS2) | _BV(ADPS1);
  greet();
}

void loop() {
  reportPresses();
  reportReleases();
  listen();
  if (micros() - pingedAt >= HOST_GONE_US) hostPresent = false;
  if (!hostPresent && micros() - greetedAt >= GREET_EVERY_US) greet();
}
