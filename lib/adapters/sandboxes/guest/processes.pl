# Reports every other process as a line of JSON on descriptor 3, with the TCP ports on which it listens. Its reader is
# lib/engine/harness/workspace/servers.ts.
use strict;

sub content_of { open(my $file, '<', $_[0]) or return ''; local $/; <$file> // '' }
sub quoted { '"' . (($_[0] // '') =~ s/([\x00-\x1f"\\])/sprintf('\\u%04x', ord $1)/ger) . '"' }
sub words_of { join ',', map { quoted($_) } content_of($_[0]) =~ /([^\0]*)\0/g }

my %port_of;
for (split /\n/, content_of('/proc/net/tcp') . content_of('/proc/net/tcp6')) {
  my ($address, $state, $inode) = (split ' ')[1, 3, 9];
  $port_of{"socket:[$inode]"} = hex($address =~ s/.*://r) if $state eq '0A';
}

sub names_in { opendir(my $folder, $_[0]) or return; grep { /^\d+$/ } readdir $folder }

# In hundredths of a second.
my ($now) = content_of('/proc/self/stat') =~ /\)(?: \S+){19} (\d+)/;
open(my $report, '>&=', 3) or die "$!\n";
for my $pid (grep { $_ != $$ } names_in('/proc')) {
  my ($name, $parent, $born) = content_of("/proc/$pid/stat") =~ /\((.*)\) [^Z] (\d+)(?: \S+){17} (\d+)/s or next;
  my @ports = map { $port_of{ readlink "/proc/$pid/fd/$_" } // () } names_in("/proc/$pid/fd");
  printf $report qq({"pid":%d,"parent":%d,"seconds":%d,"name":%s,"ports":[%s],"folder":%s,"command":[%s],"variables":[%s]}\n),
    $pid, $parent, ($now - $born) / 100, quoted($name), join(',', @ports), quoted(readlink "/proc/$pid/cwd"),
    words_of("/proc/$pid/cmdline"), words_of("/proc/$pid/environ");
}
