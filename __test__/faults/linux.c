// Preloaded into a server under test. Counts its system calls that change files under $FAULT_UNDER, and at
// call number $FAULT_AT does what $FAULT says: "kill", "fail" once, or "full", after which every write fails.
// With "pause", it creates $FAULT_MARK and waits until that is removed. With "share", no sync is supported.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int count;

static int is_watched(const char *path) { return strncmp(path, getenv("FAULT_UNDER"), strlen(getenv("FAULT_UNDER"))) == 0; }

static int is_watched_descriptor(int descriptor) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && is_watched(path);
}

static int is_due(void) { return count + 1 == atoi(getenv("FAULT_AT")); }

static int fails(int needs_space) {
  int due = is_due(), past = ++count > atoi(getenv("FAULT_AT"));
  if (due) close(creat(getenv("FAULT_MARK"), 0600));
  if (due && strcmp(getenv("FAULT"), "kill") == 0) raise(SIGKILL);
  if (strcmp(getenv("FAULT"), "pause") == 0) {
    while (due && access(getenv("FAULT_MARK"), F_OK) == 0) usleep(2000);
    return 0;
  }
  errno = ENOSPC;
  return due || (past && needs_space && strcmp(getenv("FAULT"), "full") == 0);
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
  if (!is_watched_descriptor(descriptor)) return REAL(write)(descriptor, bytes, length);
  if (is_due() && strcmp(getenv("FAULT"), "pause") != 0) REAL(write)(descriptor, bytes, length / 2);
  return fails(1) ? -1 : REAL(write)(descriptor, bytes, length);
}

int fsync(int descriptor) {
  errno = ENOTSUP;
  return is_watched_descriptor(descriptor) && (strcmp(getenv("FAULT"), "share") == 0 || fails(0)) ? -1 : 0;
}
int syncfs(int descriptor) { return fsync(descriptor); }
int fdatasync(int descriptor) { return fsync(descriptor); }
int ftruncate64(int descriptor, off64_t length) { return is_watched_descriptor(descriptor) && fails(0) ? -1 : REAL(ftruncate64)(descriptor, length); }
int rename(const char *from, const char *to) { return is_watched(from) && fails(0) ? -1 : REAL(rename)(from, to); }
int unlink(const char *path) { return is_watched(path) && fails(0) ? -1 : REAL(unlink)(path); }
int rmdir(const char *path) { return is_watched(path) && fails(0) ? -1 : REAL(rmdir)(path); }
int mkdir(const char *path, mode_t mode) { return is_watched(path) && fails(1) ? -1 : REAL(mkdir)(path, mode); }
int symlink(const char *target, const char *path) { return is_watched(path) && fails(1) ? -1 : REAL(symlink)(target, path); }
int unlinkat(int folder, const char *path, int flags) {
  return (is_watched(path) || is_watched_descriptor(folder)) && fails(0) ? -1 : REAL(unlinkat)(folder, path, flags);
}
int fchmod(int descriptor, mode_t mode) { return is_watched_descriptor(descriptor) && fails(0) ? -1 : REAL(fchmod)(descriptor, mode); }
int fchown(int descriptor, uid_t user, gid_t group) { return is_watched_descriptor(descriptor) && fails(0) ? -1 : REAL(fchown)(descriptor, user, group); }

// Only opening to write counts.
int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if ((flags & O_ACCMODE) != O_RDONLY && is_watched(path) && fails(flags & O_EXCL)) return -1;
  return REAL(open64)(path, flags, mode);
}

// With $FAULT set to "watches", the user has run out of inotify watches after $FAULT_AT of them.
int inotify_add_watch(int descriptor, const char *path, unsigned mask) {
  static int watches;
  errno = ENOSPC;
  if (strcmp(getenv("FAULT"), "watches") == 0 && ++watches > atoi(getenv("FAULT_AT"))) return -1;
  return REAL(inotify_add_watch)(descriptor, path, mask);
}
