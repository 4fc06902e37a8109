# In a configured OpenSSL's build folder, prints a CMake list: the files that make must generate, or
# the sources or include folders of the two libraries.
use strict;
use warnings;
use configdata;
use File::Spec::Functions qw(rel2abs);
use List::Util qw(uniq);

my @libraries = qw(libssl libcrypto providers/libcommon.a providers/libdefault.a);
my @objects = grep { /\.o$/ } map { @{ $unified_info{sources}{$_} } } @libraries;

sub paths {
    my ($kind, @products) = @_;
    return uniq map { rel2abs($_) } map { @{ $unified_info{$kind}{$_} // [] } } @products;
}

my %lists = (
    generated => [ sort grep { /\.[ch]$/ && !/configuration\.h$/ } keys %{ $unified_info{generate} } ],
    sources   => [ paths("sources", @objects) ],
    includes  => [ paths("includes", @libraries, @objects) ],
);
print join(";", @{ $lists{ $ARGV[0] } });
