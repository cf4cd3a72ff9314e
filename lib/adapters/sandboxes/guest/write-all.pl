# A write may take only a part of what it is given. False if the other end has gone.
use strict;

sub write_all {
  my ($handle, $data) = @_;
  while (length $data) {
    my $written = syswrite($handle, $data) or return 0;
    substr($data, 0, $written, '');
  }
  return 1;
}

1;
