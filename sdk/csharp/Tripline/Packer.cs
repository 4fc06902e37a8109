// Encodes commands as MessagePack, since Unity has no library for it. It always uses the widest
// encoding of each value, because the C client re-encodes the commands compactly.
using System;
using System.Collections;
using System.IO;
using System.Text;

namespace Tripline
{
    internal sealed class Packer
    {
        const int MaxDepth = 256; // Without a limit, a map that contains itself would overflow the stack.

        readonly MemoryStream bytes = new MemoryStream();

        public static byte[] Pack(object value)
        {
            var packer = new Packer();
            packer.Write(value, 0);
            return packer.bytes.ToArray();
        }

        void Write(object value, int depth)
        {
            if (depth > MaxDepth)
                throw new TriplineException("limit", $"a command nests deeper than {MaxDepth}");
            if (value == null)
                Head(0xC0, 0, 0);
            else if (value is bool flag)
                Head(flag ? 0xC3 : 0xC2, 0, 0);
            else if (value is double || value is float || value is decimal)
                Head(0xCB, BitConverter.DoubleToInt64Bits(Convert.ToDouble(value)), 8);
            else if (value is ulong large)
                Head(0xCF, unchecked((long)large), 8);
            else if (value is long || value is int || value is uint || value is short ||
                     value is ushort || value is byte || value is sbyte)
                Head(0xD3, Convert.ToInt64(value), 8);
            else if (value is string text)
                Blob(0xDB, Encoding.UTF8.GetBytes(text));
            else if (value is byte[] blob)
                Blob(0xC6, blob);
            else if (value is Vec3 v)
                Write(new[] { v.X, v.Y, v.Z }, depth);
            else if (value is Quat q)
                Write(new[] { q.X, q.Y, q.Z, q.W }, depth);
            else if (value is Keys keys)
                Map(keys.Fields, depth);
            else if (value is IDictionary map)
                Map(map, depth);
            else if (value is ICollection list)
                List(list, depth);
            else
                throw new TriplineException("bad_value", $"a {value.GetType()} cannot be sent");
        }

        void Map(IDictionary map, int depth)
        {
            Head(0xDF, map.Count, 4);
            foreach (DictionaryEntry member in map)
            {
                Write(member.Key, depth + 1);
                Write(member.Value, depth + 1);
            }
        }

        void List(ICollection list, int depth)
        {
            Head(0xDD, list.Count, 4);
            foreach (object item in list)
                Write(item, depth + 1);
        }

        void Blob(int tag, byte[] content)
        {
            Head(tag, content.Length, 4);
            bytes.Write(content, 0, content.Length);
        }

        void Head(int tag, long number, int width)
        {
            bytes.WriteByte((byte)tag);
            while (width-- > 0)
                bytes.WriteByte(unchecked((byte)(number >> (8 * width))));
        }
    }
}
