// Reads a tl_value in native memory. Only ToObject allocates.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tripline
{
    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeValue
    {
        enum Kind { Null, Bool, Int, Float, Text, Bytes, List, Map }

        const int Stride = 24; // sizeof(tl_value)

        Kind kind;
        int size;
        long bits; // The union: a bool, an integer, a double or a pointer.
        long place; // Unused. It pads the struct to the size of a tl_value.

        public int Count => kind == Kind.List ? size : 0;

        public long Integer => kind == Kind.Int ? bits : 0;

        public double Number => kind == Kind.Float ? BitConverter.Int64BitsToDouble(bits) : Integer;

        // With 32-bit pointers, the upper half of the union is not part of the address.
        IntPtr Address => IntPtr.Size == 8 ? new IntPtr(bits) : new IntPtr(unchecked((int)bits));

        // A map's items are its keys and values in turn.
        public NativeValue this[int index] => new NativeValue
        {
            kind = (Kind)Marshal.ReadInt32(Address, index * Stride),
            size = Marshal.ReadInt32(Address, index * Stride + 4),
            bits = Marshal.ReadInt64(Address, index * Stride + 8),
            place = 0,
        };

        public NativeValue Get(string key)
        {
            for (int i = 0; kind == Kind.Map && i < size; i++)
                if (this[2 * i].Is(key))
                    return this[2 * i + 1];
            return default(NativeValue);
        }

        public bool Is(string ascii)
        {
            bool same = kind == Kind.Text && size == ascii.Length;
            for (int i = 0; same && i < size; i++)
                same = Marshal.ReadByte(Address, i) == ascii[i];
            return same;
        }

        public bool Is(byte[] utf8)
        {
            bool same = kind == Kind.Text && size == utf8.Length;
            for (int i = 0; same && i < size; i++)
                same = Marshal.ReadByte(Address, i) == utf8[i];
            return same;
        }

        public long HashOfText()
        {
            long hash = 0;
            for (int i = 0; kind == Kind.Text && i < size; i++)
                hash = unchecked(hash * 1000003 + Marshal.ReadByte(Address, i));
            return hash;
        }

        public object ToObject()
        {
            switch (kind)
            {
                case Kind.Bool:
                    return (bits & 0xFF) != 0;
                case Kind.Int:
                    return Integer;
                case Kind.Float:
                    return Number;
                case Kind.Text:
                    return Marshal.PtrToStringUTF8(Address, size);
                case Kind.Bytes:
                    var bytes = new byte[size];
                    if (size > 0)
                        Marshal.Copy(Address, bytes, 0, size);
                    return bytes;
                case Kind.List:
                    var list = new List<object>(size);
                    for (int i = 0; i < size; i++)
                        list.Add(this[i].ToObject());
                    return list;
                case Kind.Map:
                    var map = new Dictionary<string, object>(size);
                    for (int i = 0; i < size; i++)
                        map[(string)this[2 * i].ToObject()] = this[2 * i + 1].ToObject();
                    return map;
                default:
                    return null;
            }
        }
    }
}
