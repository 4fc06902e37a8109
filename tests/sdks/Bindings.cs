// Prints how many functions the SDK imports, and whatever in them would differ between runtimes:
// a type that must be marshalled, another calling convention, or an overload, which IL2CPP rejects.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

static class Bindings
{
    const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    static bool IsBlittable(Type type)
    {
        if (type.HasElementType)
            return IsBlittable(type.GetElementType());
        if (type.IsPrimitive || type.IsEnum || type == typeof(void))
            return type != typeof(bool) && type != typeof(char);
        return type.IsSubclassOf(typeof(SafeHandle)) ||
            type.IsValueType && type.IsLayoutSequential && type.GetFields(Fields).All(field => IsBlittable(field.FieldType));
    }

    static void Main()
    {
        Type native = typeof(Tripline.Client).Assembly.GetType("Tripline.Native");
        var names = new HashSet<string>();
        foreach (MethodInfo method in native.GetMethods())
        {
            var import = method.GetCustomAttribute<DllImportAttribute>();
            if (import != null && !(names.Add(method.Name) && import.CallingConvention == CallingConvention.Cdecl &&
                    IsBlittable(method.ReturnType) && method.GetParameters().All(each => IsBlittable(each.ParameterType))))
                Console.WriteLine(method);
        }
        foreach (Type type in native.GetNestedTypes().Where(each => !IsBlittable(each)))
            Console.WriteLine(type);
        Console.WriteLine(names.Count);
    }
}
