/* A plugin for QEMU 7 that counts the instructions which the emulated program runs.
 *
 * The count is eight bytes in the file that INSTRUCTION_COUNTER names, so the program can read it like a clock.
 * It is exact only while the program has one busy thread.
 */

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* What is used of QEMU's plugin interface, whose header Debian does not ship. */
struct block;
enum { ADD_TO_UINT64 };
size_t qemu_plugin_tb_n_insns(const struct block *block);
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *block, int operation, void *sum, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*on_translation)(uint64_t, struct block *));
int qemu_plugin_version = 1;

static uint64_t *count;

/* Makes a newly translated block of instructions add its length to the count whenever it runs. */
static void on_translation(uint64_t plugin, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_TO_UINT64, count, qemu_plugin_tb_n_insns(block));
}

int qemu_plugin_install(uint64_t plugin, const void *about_qemu, int argc, char **argv) {
    int file = open(getenv("INSTRUCTION_COUNTER"), O_RDWR);
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (count == MAP_FAILED) {
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    return 0;
}
