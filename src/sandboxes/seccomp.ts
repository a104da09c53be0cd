import { constants } from "node:os";

/** The kernel's name for each architecture, and its numbers for the calls that the filter looks at. */
const ARCHITECTURES = {
  x64: { audit: 0xc000003e, keyring: [248, 249, 250], socket: 41, clone: 56, unshare: 272, setAffinity: 203 },
  arm64: { audit: 0xc00000b7, keyring: [217, 218, 219], socket: 198, clone: 220, unshare: 97, setAffinity: 122 },
};
const [IO_URING_SETUP, CLONE3, FIRST_X32_CALL] = [425, 435, 0x40000000];
const [AF_VSOCK, CLONE_NEWUSER] = [40, 0x10000000];

// Classic BPF: operations, offsets in struct seccomp_data, and verdicts.
const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, FAIL] = [0x7fff0000, 0x00050000];

type Instruction = [operation: number, skipIfTrue: number, skipIfFalse: number, value: number];

export function hasSeccompFilter(): boolean {
  return process.arch in ARCHITECTURES;
}

/**
 * Denies, as Docker does, what namespaces do not confine: the keyring, through which trials would share mcpc's
 * credentials; sockets to a hypervisor; new user namespaces; and the calls that would get around these checks.
 * A sandbox that is `pinned` to some cores cannot move to others.
 */
export function seccompFilter(pinned: boolean): Buffer {
  const { audit, keyring, socket, clone, unshare, setAffinity } =
    ARCHITECTURES[process.arch as keyof typeof ARCHITECTURES];
  const { EPERM, ENOSYS } = constants.errno;
  const program: Instruction[] = [
    load(ARCHITECTURE),
    [IF_EQUAL, 1, 0, audit],
    verdict(FAIL | ENOSYS),
    load(CALL),
    ...failIf(IF_AT_LEAST, FIRST_X32_CALL, ENOSYS),
    // The filter cannot read clone3's flags. On ENOSYS, the C library uses clone.
    ...failIf(IF_EQUAL, CLONE3, ENOSYS),
    ...[...keyring, IO_URING_SETUP].flatMap((call) => failIf(IF_EQUAL, call, EPERM)),
    // With an error number of 0 the call seems to succeed, so that programs which place their threads go on.
    ...(pinned ? failIf(IF_EQUAL, setAffinity, 0) : []),
    ...failIfArgument(socket, IF_EQUAL, AF_VSOCK),
    ...[clone, unshare].flatMap((call) => failIfArgument(call, IF_ANY_BIT, CLONE_NEWUSER)),
    verdict(ALLOW),
  ];
  const words = program.flatMap(([operation, yes, no, value]) => [operation | (yes << 16) | (no << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer);
}

function load(offset: number): Instruction {
  return [LOAD, 0, 0, offset];
}

function verdict(value: number): Instruction {
  return [RETURN, 0, 0, value];
}

function failIf(test: number, value: number, errno: number): Instruction[] {
  return [[test, 0, 1, value], verdict(FAIL | errno)];
}

function failIfArgument(call: number, test: number, value: number): Instruction[] {
  const check = [load(FIRST_ARGUMENT), ...failIf(test, value, constants.errno.EPERM), verdict(ALLOW)];
  return [[IF_EQUAL, 0, check.length, call], ...check];
}
