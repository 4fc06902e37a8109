/* Loads LIBRARY as an engine does, starts to join ADDRESS, and unloads it while the lookup may
 * still be running. It succeeds if the library has stayed in memory. */
#include <tripline/client.h>

#ifdef _WIN32
#include <windows.h>
#define load(path) LoadLibraryA(path)
#define find(library, name) (__typeof__(name) *)(void *)GetProcAddress(library, #name)
#define unload(library) FreeLibrary(library)
#define is_loaded(path) GetModuleHandleA(path)
#else
#include <dlfcn.h>
#define load(path) dlopen(path, RTLD_NOW)
#define find(library, name) (__typeof__(name) *)dlsym(library, #name)
#define unload(library) dlclose(library)
#define is_loaded(path) dlopen(path, RTLD_NOW | RTLD_NOLOAD)
#endif

int main(int argc, char **argv)
{
    void *library = argc == 3 && !is_loaded(argv[1]) ? load(argv[1]) : NULL;
    tl_client *client;
    if (!library ||
        (find(library, tl_client_create))(&(tl_client_def){.address = argv[2]}, &client, NULL))
        return 2;
    (find(library, tl_client_destroy))(client);
    unload(library);
    return is_loaded(argv[1]) ? 0 : 1;
}
