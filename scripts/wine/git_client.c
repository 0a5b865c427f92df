/* A stand-in git.exe. It hands its call to git_server.py, as messages with a length in front. */
#include <winsock2.h>
#include <windows.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

#define PORT 47811

static SOCKET server;

static void send_bytes(const void *data, int size) {
  send(server, (char *)&size, sizeof size, 0);
  if (size) send(server, data, size, 0);
}

static void send_text(const wchar_t *text) { send_bytes(text, wcslen(text) * sizeof *text); }

static int receive(char **data) {
  int size = 0;
  recv(server, (char *)&size, sizeof size, MSG_WAITALL);
  *data = malloc(size + 1);
  for (int done = 0, count; done < size; done += count) {
    count = recv(server, *data + done, size - done, 0);
    if (count <= 0) exit(128);
  }
  return size;
}

static void connect_to_server(void) {
  WSADATA unused;
  WSAStartup(MAKEWORD(2, 2), &unused);
  server = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, htons(PORT)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (connect(server, (void *)&address, sizeof address)) exit(128);
  int on = 1;
  setsockopt(server, IPPROTO_TCP, TCP_NODELAY, (char *)&on, sizeof on);
}

int wmain(int argc, wchar_t **argv) {
  static wchar_t cwd[32768];
  static char input[65536];
  char *data;
  int size;
  int count = argc - 1;

  connect_to_server();
  for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);

  GetCurrentDirectoryW(32768, cwd);
  send_text(cwd);
  send_bytes(&count, sizeof count);
  for (int index = 1; index < argc; index++) send_text(argv[index]);
  for (wchar_t *setting = GetEnvironmentStringsW(); *setting; setting += wcslen(setting) + 1) {
    if (!wcsncmp(setting, L"GIT_", 4)) send_text(setting);
  }
  send_bytes("", 0);

  if (receive(&data)) { /* git will read its input */
    while ((size = _read(0, input, sizeof input)) > 0) send_bytes(input, size);
  }
  send_bytes("", 0);

  size = receive(&data);
  fwrite(data, 1, size, stdout);
  size = receive(&data);
  fwrite(data, 1, size, stderr);
  receive(&data);
  return *(int *)data;
}
