;;;; SBCL's CLOS. Answers each case name on standard input with `name<TAB>ns<TAB>checksum`.

(declaim (optimize (speed 3) (safety 1) (debug 0))
         (sb-ext:muffle-conditions sb-ext:compiler-note))

(defconstant +objects+ 1024)
(defconstant +many+ 65536)

;;; Small enough for sums to stay fixnums, so that no arithmetic is generic.
(deftype small () '(signed-byte 40))

;;;; Inputs and loops, as in workload.rs

(declaim (ftype (function (function &optional fixnum) simple-vector) objects)
         (ftype (function (fixnum (unsigned-byte 32) function) simple-vector) shuffled))

(defun objects (make &optional (count +objects+))
  (coerce (loop for index below count collect (funcall make index)) 'simple-vector))

(defun shuffled (count state make)
  (objects (lambda (index)
             (setf state (ldb (byte 32 0) (+ (* state 1664525) 1013904223)))
             (funcall make (ash state -29) index))
           count))

(defmacro sum-below ((index count) form)
  `(let ((sum 0))
     (declare (fixnum sum))
     (dotimes (,index ,count sum)
       (setf sum (sb-ext:truly-the fixnum (+ sum (the fixnum ,form)))))))

(defmacro summing ((&rest bindings) form)
  "A pass that sums FORM, with each variable bound to the elements of its vector in turn."
  (let ((vectors (loop for nil in bindings collect (gensym))))
    `(let ,(loop for vector in vectors for (nil init) in bindings
                 collect `(,vector (the simple-vector ,init)))
       (lambda ()
         (sum-below (index (min ,@(loop for vector in vectors collect `(length ,vector))))
           (let ,(loop for vector in vectors for (variable) in bindings
                       collect `(,variable (svref ,vector index)))
             ,form))))))

(defmacro writing ((object objects) place)
  "A pass that stores each object's index in PLACE, and reads the last one back."
  `(let ((objects (the (simple-vector ,+objects+) ,objects)))
     (lambda ()
       (dotimes (index +objects+)
         (let ((,object (svref objects index))) (setf ,place index)))
       (let ((,object (svref objects (1- +objects+)))) ,place))))

(defvar *cases* (make-hash-table :test 'equal))

(defmacro defcase (name &body body)
  "BODY runs once. It returns the pass, then any keyword arguments of TIME-ROUND."
  `(setf (gethash ,name *cases*) (lambda () ,@body)))

;;;; Slots

(defclass point () ((a :initarg :a) (b :initarg :b :accessor point-b) (c :initarg :c)))

(defmacro define-kinds ()
  "KIND0 to KIND7, each a direct subclass of POINT, and LEVEL0 to LEVEL7, each below the last."
  (flet ((name (prefix number) (intern (format nil "~a~d" prefix number))))
    `(progn
       ,@(loop for n below 8
               collect `(defclass ,(name 'kind n) (point) ())
               collect `(defclass ,(name 'level n) (,(if (= n 0) 'point (name 'level (1- n)))) ())
               collect `(defmethod area ((shape ,(name 'kind n)))
                          (+ (the small (slot-value shape 'b)) ,n)))
       ,@(loop for n below 64
               collect `(defmethod collide ((left ,(name 'kind (floor n 8)))
                                            (right ,(name 'kind (mod n 8))))
                          (+ (the small (slot-value left 'b))
                             (the small (slot-value right 'b))
                             ,n))))))

(defgeneric area (shape))
(defgeneric collide (left right))
(define-kinds)

(declaim (ftype (function (symbol) simple-vector) all-of)
         (ftype (function (symbol (unsigned-byte 32) &optional fixnum) simple-vector) mixed))

(defun all-of (class)
  (objects (lambda (index) (make-instance class :a 0 :b index :c 0))))

(defun mixed (prefix seed &optional (count +objects+))
  (shuffled count seed
            (lambda (number index)
              (make-instance (intern (format nil "~a~d" prefix number)) :a 0 :b index :c 0))))

(defcase "read-raw" (summing ((p (all-of 'point))) (sb-mop:standard-instance-access p 1)))
(defcase "write-raw" (writing (p (all-of 'point)) (sb-mop:standard-instance-access p 1)))
(defcase "read-accessor" (summing ((p (all-of 'point))) (point-b p)))
(defcase "write-accessor" (writing (p (all-of 'point)) (point-b p)))
(defcase "read-accessor-mixed" (summing ((p (mixed 'kind 1))) (point-b p)))
(defcase "write-accessor-mixed" (writing (p (mixed 'kind 1)) (point-b p)))
(defcase "key-one" (summing ((p (all-of 'point))) (slot-value p 'b)))
(defcase "key-mixed" (summing ((p (mixed 'kind 1))) (slot-value p 'b)))
(defcase "write-key-mixed" (writing (p (mixed 'kind 1)) (slot-value p 'b)))
(defcase "write-name-mixed"
  (let ((name (intern "B"))) (writing (p (mixed 'kind 1)) (slot-value p name))))
(defcase "subclass-test" (summing ((p (mixed 'level 1))) (if (typep p 'level4) 1 0)))

(defparameter *slot-names*
  '(id mass speed health x y z angle armor level score owner target radius energy shield ammo fuel
    team age cooldown damage range weight height width depth stamina charge priority flags
    experience))

(declaim (ftype (function ((integer 1 32)) function) by-name))
(defun by-name (count)
  "Lisp's run-time names are symbols, so no string is hashed or compared."
  (let* ((names (subseq (the list *slot-names*) 0 count))
         (class (make-instance 'standard-class
                               :direct-slots (loop for name in names collect (list :name name)))))
    (flet ((make (index)
             (let ((record (make-instance class)))
               (loop for name in names for value fixnum from index
                     do (setf (slot-value record name) value))
               record)))
      (summing ((record (objects #'make))
                (name (objects (lambda (index) (nth (mod (the fixnum index) count) names)))))
        (slot-value record name)))))

(defcase "name-4" (by-name 4))
(defcase "name-32" (by-name 32))

;;;; Calls

(defcase "dispatch-one" (summing ((shape (all-of 'kind1))) (area shape)))
(defcase "dispatch-mixed"
  (values (summing ((shape (mixed 'kind 1 +many+))) (area shape)) :operations +many+))
(defcase "dispatch-double"
  (values (summing ((left (mixed 'kind 1 +many+)) (right (mixed 'kind 2 +many+)))
            (collide left right))
          :operations +many+))

(deftype counters () '(simple-array fixnum (5)))

(defmacro bump (index)
  `(incf (aref (the counters counters) ,index)))

(defgeneric combined (object counters)
  (:method :around ((object level1) counters) (bump 0) (call-next-method))
  (:method :before ((object level1) counters) (bump 1))
  (:method ((object level1) counters) (bump 2) (1+ (the small (call-next-method))))
  (:method ((object point) counters) (bump 3) (slot-value object 'b))
  (:method :after ((object point) counters) (bump 4)))

(defcase "combine-standard"
  (let* ((counters (make-array 5 :element-type 'fixnum))
         (calls (summing ((object (all-of 'level1))) (combined object counters))))
    (lambda ()
      (fill counters 0)
      (+ (the small (funcall calls)) (the small (sum-below (index 5) (aref counters index)))))))

(defgeneric total (object)
  (:method-combination +)
  (:method + ((object point)) (+ (the small (slot-value object 'b)) 1))
  (:method + ((object level0)) (+ (the small (slot-value object 'b)) 2))
  (:method + ((object level1)) (+ (the small (slot-value object 'b)) 3)))

(defcase "combine-sum" (summing ((object (all-of 'level1))) (total object)))

;;;; Creation

(sb-ext:defglobal *escaped* nil)

;;; Dropping is the collector's work, so a round must be long enough to pay for its share of it.
(defcase "create"
  (values (lambda ()
            (sum-below (index +objects+)
              (let ((point (make-instance 'point :a 0 :b index :c 0)))
                (setf *escaped* point)
                (sb-mop:standard-instance-access point 1))))
          :fewest-passes (ceiling (* 3 (the fixnum (sb-ext:bytes-consed-between-gcs)))
                                  (* +objects+ (the small (instance-bytes))))))

(defun instance-bytes ()
  (let ((point (make-instance 'point)))
    (+ (the small (sb-ext:primitive-object-size point))
       (the small (sb-ext:primitive-object-size (sb-pcl::std-instance-slots point))))))

;;;; Changes

(defgeneric rank (object)
  (:method ((object point)) 1))

;;; The method is compiled once, so only the change and the call are timed.
(defcase "change-method"
  (let ((object (make-instance 'kind1))
        (method (defmethod rank ((object kind1)) 2)))
    (remove-method #'rank method)
    (values (lambda ()
              (sum-below (index 16)
                (progn (if (evenp index) (add-method #'rank method) (remove-method #'rank method))
                       (rank object))))
            :operations 16)))

(declaim (ftype (function (symbol) t) define-changing))
(defun define-changing (last-slot)
  "Defines CHANGING with the slots A, B and LAST-SLOT, without the cost of compiling a DEFCLASS."
  (sb-mop:ensure-class
   'changing
   :direct-slots (loop for name in (list 'a 'b last-slot)
                       collect (list :name name
                                     :initargs (list (intern (string name) :keyword))
                                     :initform 0
                                     :initfunction (load-time-value (constantly 0))))))

(defcase "redefine"
  (define-changing 'c)
  (setf *escaped* (all-of 'changing))
  (values (lambda ()
            (dotimes (index 16) (define-changing (if (evenp index) 'd 'c)))
            (length (the list (sb-mop:class-slots (find-class 'changing)))))
          :operations 16))

(defcase "migrate"
  (let ((instances (make-array +objects+)))
    (values (summing ((instance instances)) (slot-value instance 'b))
            :prepare (lambda ()
                       (define-changing 'c)
                       (replace instances (all-of 'changing))
                       (define-changing 'd)))))

(defstruct settings (a 0 :type fixnum) (b 1 :type fixnum) (c 0 :type fixnum))
(declaim (type settings *binding*))
(sb-ext:define-load-time-global *binding* (make-settings))

(defcase "tracked" (lambda () (sum-below (index +objects+) (settings-b *binding*))))

;;;; The clock and the requests

(declaim (optimize (speed 1))
         (ftype (function () integer) nanoseconds))

(defun nanoseconds ()
  ;; GET-INTERNAL-REAL-TIME reads a clock that ticks only every few milliseconds.
  (multiple-value-bind (seconds nanoseconds) (sb-unix::clock-gettime #+darwin 6 #-darwin 1)
    (+ (* seconds 1000000000) nanoseconds)))

(defun time-round (pass &key (operations +objects+) (fewest-passes 1) prepare)
  "The time per operation and the checksum, as `Workload::round` in workload.rs finds them."
  (declare (function pass) (fixnum operations fewest-passes) (type (or null function) prepare))
  (let ((checksum 0))
    (flet ((time-passes (count)
             (let ((start (nanoseconds)))
               (loop repeat count do (setf checksum (funcall pass)))
               (- (nanoseconds) start))))
      (loop for count = fewest-passes then (* 2 count)
            for elapsed = (if prepare
                              (loop repeat count do (funcall prepare) sum (time-passes 1))
                              (time-passes count))
            when (>= elapsed 500000)
              return (list (/ elapsed 1d0 count operations) checksum)))))

(let ((started (make-hash-table :test 'equal)))
  (flet ((start (name)
           (let ((make (or (gethash name *cases*) (error "no case is named ~a" name))))
             (setf (gethash name started) (multiple-value-list (funcall make))))))
    (loop for name = (read-line *standard-input* nil)
          while name
          do (destructuring-bind (value &optional checksum)
                 (if (string= name "bytes")
                     (list (instance-bytes))
                     (apply #'time-round (or (gethash name started) (start name))))
               (format t "~a~c~,4f~c~@[~d~]~%" name #\Tab value #\Tab checksum)
               (finish-output)))))
