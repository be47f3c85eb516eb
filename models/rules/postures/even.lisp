;;; Add this to a posture to have every leg cover the ground at 1.2 m/s, upright or lying. Only the way that it weaves
;;; and rests is then left to tell it by.

(p even-out-upright
   =goal> step planned stance standing - speed 1.2
   ==>
   =goal> speed 1.2)

(p even-out-lying
   =goal> step planned stance prone - speed 4.8
   ==>
   =goal> speed 4.8)

(spp (even-out-upright :u 20) (even-out-lying :u 20))
